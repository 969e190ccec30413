package io.jetsnake;

import static io.jetsnake.PythonTransforms.mapUsingPython;
import static io.jetsnake.PythonTransforms.tryMapUsingPython;
import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.support.LiveStage;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Updates without samples, on a stream that is quiet meanwhile. */
class UntriedVersionTest extends WithProject {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theOldVersionStaysUntilTheNewOneHasGivenAGoodResult(boolean deadLetters) {
        PythonServiceConfig first = version("v1", "1").setUpdatable(true);
        try (LiveStage live =
                new LiveStage(deadLetters ? tryMapUsingPython(first, String.class) : mapUsingPython(first))) {
            assertThat(live.stage.update(version("v2", "1 / 0")).join()).isEqualTo("v2");
            assertThat(live.stage.versions()).map(StageVersion::name).containsExactly("v2", "v1");
            assertThat(live.answer()).isEqualTo("1");
            live.awaitVersion(
                    StageVersion.Role.CURRENT, version -> version.name().equals("v1"));

            live.stage.update(version("v3", "3")).join();
            assertThat(project.evidence("closed"))
                    .doesNotContain(project.evidence("pids").get(0));
            assertThat(live.answer()).isEqualTo("3");
            Waiting.await()
                    .until(() -> project.evidence("closed")
                            .contains(project.evidence("pids").get(0)));
        }
    }

    @Test
    void aRollbackDoesNotReturnToAVersionThatHasNeverRun() {
        try (LiveStage live = new LiveStage(mapUsingPython(version("v1", "1").setUpdatable(true)))) {
            live.answer();
            live.suspend();
            live.stage.update(version("mistake", "1 / 0")).join();
            live.stage.update(version("v2", "2")).join();
            live.job.resume();
            assertThat(live.answer()).isEqualTo("2");
            assertThat(live.stage.rollback().join()).isEqualTo("v1");
        }
    }

    @Test
    void anUpdateOfTheSameFileKeepsItsFunction() {
        String file = project.root().resolve("model.py").toString();
        String model = "transform_list = None\nscore = lambda items: [item + ' %d' for item in items]";
        project.file("model.py", model.formatted(1));
        PythonServiceConfig first =
                new PythonServiceConfig().setHandlerFile(file).setHandlerFunction("score");
        try (LiveStage live = new LiveStage(mapUsingPython(first.setUpdatable(true)))) {
            assertThat(live.answer()).isEqualTo("1");
            project.file("model.py", model.formatted(2));
            live.stage.update(new PythonServiceConfig().setHandlerFile(file)).join();
            assertThat(live.answer()).isEqualTo("2");
        }
    }

    private PythonServiceConfig version(String name, String answer) {
        return project.file(name + ".py", LiveStage.answering(answer))
                .module(name)
                .setVersion(name);
    }
}
