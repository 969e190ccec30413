package io.jetsnake.cluster;

import static com.hazelcast.jet.aggregate.AggregateOperations.allOf;
import static com.hazelcast.jet.aggregate.AggregateOperations.counting;
import static com.hazelcast.jet.aggregate.AggregateOperations.summingLong;

import com.hazelcast.jet.pipeline.JournalInitialPosition;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Sources;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import java.util.List;
import java.util.Map;

/** The pipelines that go to member processes. This class travels with the job, so it knows nothing of JUnit. */
final class ClusterJobs {
    static final int BUCKETS = 16;

    private ClusterJobs() {}

    /** Spreads the items over all members, and adds the results to a list. */
    static Pipeline batch(PythonServiceConfig config, List<String> items, String list) {
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(TestSources.items(items))
                .rebalance(item -> item)
                .apply(PythonTransforms.mapUsingPythonBatch(config))
                .setLocalParallelism(1)
                .writeTo(Sinks.list(list));
        return pipeline;
    }

    /** Keeps a count and a sum of squares for each bucket of the numbers that come out of Python. */
    static Pipeline aggregateJournal(PythonServiceConfig config, String journal, String totals) {
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(Sources.<Long, String>mapJournal(journal, JournalInitialPosition.START_FROM_OLDEST))
                .withIngestionTimestamps()
                .map(entry -> entry.getValue())
                .apply(PythonTransforms.mapUsingPython(config))
                .setLocalParallelism(2)
                .map(Long::parseLong)
                .groupingKey(number -> number % BUCKETS)
                .rollingAggregate(
                        allOf(counting(), summingLong((Long number) -> number * number), (a, b) -> a + " " + b))
                .writeTo(Sinks.map(totals))
                .setLocalParallelism(16); // So that a total never overwrites a later one.

        return pipeline;
    }

    /** Counts each result of the stage "score" in a snapshotted aggregate, by the item that it starts with. */
    static Pipeline countResults(PythonServiceConfig config, boolean stateful, String journal, String counts) {
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(Sources.<Long, String>mapJournal(journal, JournalInitialPosition.START_FROM_OLDEST))
                .withIngestionTimestamps()
                .map(entry -> entry.getValue())
                .apply(
                        stateful
                                ? PythonTransforms.<String, String>mapStatefulUsingPython(
                                        item -> Long.parseLong(item) % BUCKETS, config, String.class)
                                : PythonTransforms.mapUsingPython(config))
                .setName("score")
                .setLocalParallelism(stateful ? 2 : 1)
                .groupingKey(result -> result.split(" ")[0])
                .mapStateful(() -> new long[1], (count, item, result) -> Map.entry(item, ++count[0] + " " + result))
                .writeTo(Sinks.map(counts));
        return pipeline;
    }
}
