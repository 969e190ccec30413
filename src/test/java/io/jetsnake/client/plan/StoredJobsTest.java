package io.jetsnake.client.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.PythonServiceConfig;
import io.jetsnake.client.member.MapEntries;
import io.jetsnake.support.Stored;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A job that stays keeps the client's classes too. */
class StoredJobsTest {
    static List<Object> pipelines() {
        PythonServiceConfig config = new PythonServiceConfig().setHandlerFile("local:/srv/echo.py");
        Plan stream = new Plan(
                List.of(
                        new Node.ReadJournal("a", "from", true, true, 2),
                        new Node.Steps("b", "a", "first", 2, config.setInputFn(MapEntries.forPython())),
                        new Node.Rebalance("c", "b", true),
                        new Node.Steps("d", "c", "second", 2, config),
                        new Node.WriteMap("e", "d", "to"),
                        new Node.WriteFiles("f", "d", "/srv/out")),
                false);
        return Stream.of(stream, Plan.mapToMap(config, "from", "to", "errors", 2))
                .<Object>map(plan -> new PlanCompiler(plan, null, true).pipeline())
                .toList();
    }

    @Test
    void itNamesOnlyClassesThatTheFixtureHoldsToo() throws Exception {
        List<Object> stored = Stored.fixture("job-functions-1.bin");

        assertThat(Stored.ourNamesIn(pipelines()))
                .hasSizeGreaterThan(5)
                .allMatch(name -> name.equals("io.jetsnake.StoredStage")
                        || stored.stream()
                                .anyMatch(each -> each.getClass().getName().equals(name)));
        assertThat(stored.toString()).contains("MatcherFactory[map=to]", "ResultOnly[errorsAreKept=true]");
    }
}
