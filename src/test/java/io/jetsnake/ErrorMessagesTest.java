package io.jetsnake;

import static io.jetsnake.support.Jobs.failure;
import static io.jetsnake.support.Jobs.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.HazelcastInstance;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.WithProject;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErrorMessagesTest extends WithProject {
    @Test
    void anExceptionArrivesWithItsTracebackStageAndMember() {
        var config = project.handler("""
                def parse(item):
                    try:
                        return int(item)
                    except ValueError as error:
                        raise KeyError('bad record') from error
                def transform_list(items):
                    yield from map(parse, items)
                """);
        assertThat(failure(config, "x"))
                .contains("Python stage 'mapUsingPythonBatch' on member "
                        + Jobs.member().getCluster().getLocalMember().getAddress())
                .contains("handler.transform_list failed", "handler.py\", line 5, in parse")
                .contains("ValueError: invalid literal", "KeyError: 'bad record'")
                .doesNotContain("_worker");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                    items[1:]                  | handler.transform_list returned 2 results for 3 inputs
                    items * 2                  | handler.transform_list returned 6 results for 3 inputs
                    iter(lambda: 'x', None)    | returned more than 3 results for 3 inputs
                    ['a', None, 'c']           | handler.transform_list returned None at index 1
                    ['a', 'b', 3]              | returned a value of type int at index 2
                    [b'\\xff', 'b', 'c']       | returned bytes at index 0 that are not UTF-8
                    None                       | Is a return statement missing?
                    'abc'                      | returned a value of type str. It must return a list
                    dict.fromkeys(items)       | returned a value of type dict. It must return a list
                    set(items)                 | returned a value of type set. It must return a list
                    3                          | returned a value of type int. It must return a list
                    """)
    void aWrongResultIsNamed(String result, String message) {
        assertThat(failure(project.handler("def transform_list(items):\n    return " + result), "a", "b", "c"))
                .contains(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                    import no_such_library     | No module named 'no_such_library'
                    def broken(:               | SyntaxError
                    def predict(items): pass   | has no function 'transform_list'
                    def predict(items): pass   | The module has: predict
                    transform_list = 3         | handler.transform_list is a int, which cannot be called
                    """)
    void aBrokenModuleFailsTheJobEvenWithoutInput(String source, String message) {
        assertThat(failure(project.handler(source))).contains(message);
    }

    @Test
    void aMissingModuleNamesTheFileThatWasExpected() {
        assertThat(failure(project.module("models.iris"), "a")).contains("the project has no file models/iris.py");
    }

    @Test
    @Tag("slow")
    void anItemOfTheDefaultLimitPassesAndOneByteMoreIsRefused() {
        String largest = "x".repeat(256 << 20);
        assertThat(run(project.each("item"), largest).get(0).equals(largest)).isTrue();
        assertThat(failure(project.each("item"), largest + "x")).contains("limit of 268435456 bytes", "setMaxItemSize");
    }

    @Test
    void theItemLimitCountsBytesInBothDirections() {
        var config = project.each("item * 2").setMaxItemSize(100);
        assertThat(run(config, "é".repeat(25), "é".repeat(25))).containsOnly("é".repeat(50));
        assertThat(failure(config, "é".repeat(51)))
                .contains("the input " + "é".repeat(51), "over the limit of 100 bytes");
        assertThat(failure(config, "a", "é".repeat(26))).contains("returned 104 bytes at index 1", "setMaxItemSize");
    }

    @Test
    void disabledUploadsSayHowToEnableThem() {
        HazelcastInstance member = Jobs.newMember(false);
        try {
            assertThatThrownBy(() -> run(member, List.of("a"), Jobs.oneWorker(project.handler(Project.ECHO))))
                    .hasMessageContaining("setResourceUploadEnabled(true)");
        } finally {
            member.shutdown();
        }
    }

    @Test
    void badSettingsAreRefusedInTheCaller() {
        PythonServiceConfig config = new PythonServiceConfig();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PythonTransforms.mapUsingPython(config, 0))
                .withMessage("maxBatchSize must be at least 1, but is 0");
        assertThatIllegalArgumentException().isThrownBy(() -> config.setMaxItemSize(2L << 30));
        assertThatIllegalArgumentException().isThrownBy(() -> config.setCallTimeout(Duration.ZERO));
        assertThatIllegalArgumentException().isThrownBy(() -> config.setMaxRetries(-1));
    }
}
