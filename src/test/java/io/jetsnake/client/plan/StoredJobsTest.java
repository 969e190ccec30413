package io.jetsnake.client.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.PythonServiceConfig;
import io.jetsnake.client.member.Kafka;
import io.jetsnake.client.member.MapEntries;
import io.jetsnake.client.member.Watermarks;
import io.jetsnake.client.records.FileChunks;
import io.jetsnake.support.Stored;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A job that stays keeps the client's classes too. */
class StoredJobsTest {
    static List<Object> pipelines() {
        PythonServiceConfig config = new PythonServiceConfig().setHandlerFile("local:/srv/echo.py");
        Plan stream = new Plan(
                List.of(
                        new Node.ReadJournal("a", "from", true, 2),
                        new Node.Steps("b", "a", "first", 2, config.setInputFn(MapEntries.forPython()), false),
                        new Node.Rebalance("c", "b", true),
                        new Node.Steps("d", "c", "second", 2, config, false),
                        new Node.WriteMap("e", "d", "to"),
                        new Node.WriteFiles("f", "d", "/srv/out", "")),
                false,
                true,
                true);
        Kafka.Topics topics =
                new Kafka.Topics("notes", List.of("in"), new TreeMap<>(Map.of("a", "b")), true, true, false);
        var files = new FileChunks.Factory("/srv/in", "*", "CSV", "utf-8", "", true, 0, false, 256, 1024, true);
        Plan keyed = new Plan(
                List.of(
                        new Node.ReadKafka("a", topics, 2),
                        new Node.ReadJournal("b", "from", true, 2),
                        new Node.WithPartitions("c", "b"),
                        new Node.Start("d", true, 2),
                        new Node.Union("e", List.of("a", "c", "d")),
                        new Node.Timestamps("f", "e", new Watermarks.Factory("notes", 5, 10, "all")),
                        new Node.ReadFiles("g", files),
                        new Node.RestoreOrder("h", "g"),
                        new Node.Join("i", "f", "h"),
                        new Node.Steps("j", "i", "third", 2, config, true),
                        new Node.Side("k", "j", 0),
                        new Node.Side("l", "j", 1),
                        new Node.WriteKafka("m", "k", topics),
                        new Node.Discard("n", "l")),
                false,
                true,
                true);
        return Stream.of(stream, keyed, Plan.mapToMap(config, "from", "to", "errors", 2))
                .<Object>map(plan -> new PlanCompiler(plan, null, true).pipeline())
                .toList();
    }

    @Test
    void itNamesOnlyClassesThatTheFixtureHoldsToo() throws Exception {
        List<Object> stored = new ArrayList<>(Stored.<List<Object>>fixture("job-functions-1.bin"));
        stored.addAll(Stored.<List<Object>>fixture("job-functions-2.bin"));
        stored.addAll(Stored.<List<Object>>fixture("job-functions-3.bin"));

        stored.addAll(Stored.<List<Object>>fixture("job-functions-4.bin"));
        assertThat(Stored.ourNamesIn(pipelines()))
                .hasSizeGreaterThan(5)
                .allMatch(name -> name.equals("io.jetsnake.StoredStage")
                        || name.contains(".DagHook") // Jet stores the DAG, in which the hook has no part.
                        || stored.stream()
                                .anyMatch(each -> each.getClass().getName().equals(name)));
        assertThat(stored.toString())
                .contains(
                        "MatcherFactory[map=to]",
                        "ResultOnly[errorsAreKept=true]",
                        "Factory[source=notes, lag=5, idleTimeout=10, group=null]",
                        "Factory[source=notes, lag=5, idleTimeout=10, group=all]",
                        "Wrap[ordinals=[1]]",
                        "path=/srv/in",
                        "names=[in]");
    }
}
