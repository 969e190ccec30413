package io.jetsnake;

import static io.jetsnake.PythonTransforms.mapUsingPython;
import static io.jetsnake.PythonTransforms.mapUsingPythonBatch;
import static io.jetsnake.PythonTransforms.tryFlatMapUsingPythonBatch;
import static io.jetsnake.PythonTransforms.tryMapStatefulUsingPythonBatch;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

/** A Java function in the handler's place. Any attempt to start Python would fail. */
class StandInTest extends WithProject {
    private static final List<String> ITEMS = List.of("a1", "b2", "a3", "ax", "a4");

    @Test
    void deadLettersAndStateAreAsWithTheSameHandlerInPython() {
        PythonServiceConfig python = project.handler("""
                import jetsnake
                @jetsnake.per_item
                def transform_list(item, state):
                    before, state.value = state.value or 0, -1
                    state.value = before + int(item[1])
                    return state.value
                """);
        PythonServiceConfig java = withoutPython()
                .setStatefulStandIn((String item, Map.Entry<String, Integer> state) -> {
                    int before = Objects.requireNonNullElse(state.setValue(-1), 0);
                    state.setValue(before + Integer.parseInt(item.substring(1)));
                    return state.getValue();
                });
        for (PythonServiceConfig config : List.of(python, java)) {
            List<PythonResult<String, Integer>> results = Jobs.run(
                    Jobs.member(),
                    ITEMS,
                    stage -> stage.apply(
                            tryMapStatefulUsingPythonBatch((String item) -> item.substring(0, 1), config, int.class)));
            assertThat(results)
                    .map(StandInTest::text)
                    .containsExactlyInAnyOrder("a1 1", "b2 2", "a3 4", "ax EXCEPTION", "a4 8");
        }
    }

    @Test
    void anItemHasAllItsOutputsOrOneFailure() {
        PythonServiceConfig config = withoutPython()
                .setInputFn((String item) -> item.substring(1))
                .setStandIn((String digit) -> digit.equals("x")
                        ? List.of(0, "no number")
                        : Collections.nCopies(Integer.parseInt(digit) % 3, 7));
        List<PythonResult<String, Integer>> results =
                Jobs.run(Jobs.member(), ITEMS, stage -> stage.apply(tryFlatMapUsingPythonBatch(config, Integer.class)));
        assertThat(results)
                .map(StandInTest::text)
                .containsExactlyInAnyOrder("a1 7", "b2 7", "b2 7", "ax INVALID_VALUE", "a4 7");
    }

    @Test
    void withoutDeadLettersAWrongResultFailsTheJob() {
        assertThat(Jobs.failure(withoutPython().setStandIn(item -> null), "a"))
                .contains("the stand-in returned null, which is no String");
        assertThatThrownBy(() -> Pipeline.create()
                        .readFrom(TestSources.items("a"))
                        .apply(mapUsingPythonBatch(withoutPython().setStatefulStandIn((item, state) -> item))))
                .hasMessageContaining("is for stateful stages");
    }

    @Test
    void aStreamAndAServiceTakeOneTooAndNeedNoProject() {
        PythonServiceConfig config = new PythonServiceConfig().setStandIn((String item) -> item.substring(1));
        List<String> results = Jobs.newList();
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(Jobs.from(List.of("abc")))
                .withIngestionTimestamps()
                .apply(mapUsingPython(config))
                .mapUsingServiceAsync(PythonService.factory(config, String.class), PythonService::callAsync)
                .writeTo(Jobs.into(results));
        Job job = Jobs.member().getJet().newJob(pipeline);
        Waiting.await().until(() -> results.equals(List.of("c")));
        Jobs.cancel(job);

        PythonService<String> service = PythonService.start(config, String.class);
        assertThat(service.call("abc")).isEqualTo("bc");
        assertThatThrownBy(() -> service.call("")).isInstanceOf(PythonCallException.class);
        service.close();
        assertThatThrownBy(() -> service.call("abc")).isInstanceOf(RejectedExecutionException.class);
    }

    private PythonServiceConfig withoutPython() {
        return new Project(temporary).handler("raise SystemExit").setPythonExecutable("no-such-python");
    }

    private static String text(PythonResult<String, Integer> result) {
        return result.input() + " " + (result.isFailure() ? result.error().kind() : result.value());
    }
}
