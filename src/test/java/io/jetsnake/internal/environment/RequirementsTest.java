package io.jetsnake.internal.environment;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.support.WithProject;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequirementsTest extends WithProject {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                    a-1.whl                                       | a-1.whl
                    ./lib[extra] ; python_version > "3"           | lib
                    my dir/b+local.whl --hash=sha256:00           | my dir/b+local.whl
                    name[x] @ file://ROOT/my%20dir/b+local.whl#x  | my dir/b+local.whl
                    name @ file:lib                               | lib
                    --no-index --find-links=lib                   | lib
                    --pre -f "my dir"                             | my dir
                    -flib                                         | lib
                    ./${WHERE}                                    | lib
                    -c sub/constraints.txt                        | sub/near
                    --requirement sub/constraints.txt             | sub/near
                    """)
    void findsTheLocalFilesThatAnInstallReads(String line, String input) throws IOException {
        project.file("a-1.whl", "")
                .file("lib/setup.py", "")
                .file("my dir/b+local.whl", "")
                .file("sub/near/x", "");
        project.file("sub/constraints.txt", "-r ../requirements.txt\n-f near");
        assertThat(read(line.replace("ROOT", project.root().toString())).localInputs)
                .map(path -> project.root().relativize(path.normalize()).toString())
                .containsExactly(input);
    }

    @Test
    void aPackageNameIsNoPathEvenIfADirectoryHasIt() throws IOException {
        project.file("lib/x", "");
        assertThat(read("lib\nother @ https://example.invalid/lib").localInputs).isEmpty();
    }

    @Test
    void linesAreJoinedAndStrippedAndIncludeTheFilesTheyName() throws IOException {
        project.file("pins.txt", "b==2");
        assertThat(read("# note \\\na==1 \\\n--hash=x # why\n\n-c pins.txt").lines)
                .containsExactly("a==1 --hash=x", "-c pins.txt", "b==2");
    }

    @Test
    void anEditableInstallIsNoticed() throws IOException {
        assertThat(read("-e .").hasEditable()).isTrue();
        assertThat(read("--extra-index-url x\npackage-e").hasEditable()).isFalse();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                ">=3.9|true",
                ">3.11|true",
                "<=3.11|false",
                "==3.11|false",
                "==3.11.*|true",
                "!=3.11.*|false",
                "~=3.9|true",
                "~=3.9.0|false",
                "~=3.11.2|true",
                ">= 3.7, <3.10|false",
                ">=3.11.0rc1,<4|true"
            })
    void versionSpecifiersApplyToTheInterpreter(String specifier, boolean allowed) {
        assertThat(VersionSpecifier.allows(specifier, "3.11.7")).isEqualTo(allowed);
    }

    private Requirements read(String text) throws IOException {
        project.file("requirements.txt", text);
        return Requirements.read(project.root().resolve("requirements.txt"), project.root(), Map.of("WHERE", "lib"));
    }
}
