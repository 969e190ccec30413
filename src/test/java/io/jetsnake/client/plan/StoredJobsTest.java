package io.jetsnake.client.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.PythonServiceConfig;
import io.jetsnake.support.Stored;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A job that stays keeps the client's classes too. */
class StoredJobsTest {
    static List<Object> pipelines() {
        PythonServiceConfig config = new PythonServiceConfig().setHandlerFile("local:/srv/echo.py");
        Map<String, Object> fields =
                new HashMap<>(Map.of("map", "to", "from_oldest", true, "parallelism", 2, "by_key", true));
        fields.putAll(Map.of(
                "name",
                "step",
                "project",
                "local:/srv",
                "settings",
                Map.of(),
                "takes_entries",
                true,
                "is_keyed",
                false));
        fields.putAll(Map.of("directory", "/srv/out", "prefix", "", "is_stream", true, "side", 0, "heartbeats", true));
        fields.putAll(Map.of("metadata_key", "notes", "topics", List.of("in"), "properties", Map.of("a", "b")));
        fields.putAll(Map.of("source", "notes", "lag", 5L, "idle_timeout", 10L, "group", "all"));
        fields.putAll(
                Map.of("path", "/srv/in", "glob", "*", "file_format", "CSV", "encoding", "utf-8", "delimiter", ""));
        fields.putAll(
                Map.of("quotes", true, "skip_lines", 0, "every_member", false, "max_rows", 256, "max_bytes", 1024));
        Map<String, Object> others = new HashMap<>(fields);
        others.putAll(Map.of("is_keyed", true, "takes_entries", false, "side", 1));
        Plan stream = new Plan(
                List.of(
                        Plan.node("a", "read_journal", fields),
                        Plan.node("b", "steps", fields, "a"),
                        Plan.node("c", "rebalance", fields, "b"),
                        Plan.node("d", "steps", fields, "c"),
                        Plan.node("e", "write_map", fields, "d"),
                        Plan.node("f", "write_files", fields, "d")),
                false,
                true,
                true);
        Plan keyed = new Plan(
                List.of(
                        Plan.node("a", "read_kafka", fields),
                        Plan.node("b", "read_journal", fields),
                        Plan.node("c", "with_partitions", fields, "b"),
                        Plan.node("d", "start", fields),
                        Plan.node("e", "union", fields, "a", "c", "d"),
                        Plan.node("f", "timestamps", fields, "e"),
                        Plan.node("g", "read_files", fields),
                        Plan.node("h", "restore_order", fields, "g"),
                        Plan.node("i", "join", fields, "f", "h"),
                        Plan.node("j", "steps", others, "i"),
                        Plan.node("k", "side", fields, "j"),
                        Plan.node("l", "side", others, "j"),
                        Plan.node("m", "write_kafka", fields, "k"),
                        Plan.node("n", "discard", fields, "l")),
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
        stored.addAll(Stored.<List<Object>>fixture("job-functions-5.bin"));
        stored.addAll(Stored.<List<Object>>fixture("job-functions-6.bin"));
        assertThat(Stored.ourNamesIn(pipelines()))
                .hasSizeGreaterThan(5)
                .allMatch(name -> name.equals("io.jetsnake.StoredStage")
                        || name.contains("Hook") // Jet stores the DAG, in which the hook has no part.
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
