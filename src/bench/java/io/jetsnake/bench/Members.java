package io.jetsnake.bench;

import com.hazelcast.collection.IList;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import io.jetsnake.cluster.Cluster;
import io.jetsnake.internal.Directories;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Waiting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.stream.IntStream;

/** A handler that waits, on members that are processes of their own. The rate is taken while all have work. */
final class Members {
    private static final int WORKERS = 2;
    private static final int ITEMS_PER_WORKER = 20_000;

    private Members() {}

    static void run() throws Exception {
        Path directory = Files.createTempDirectory("jetsnake-members");
        try (Cluster one = cluster(directory, 1);
                Cluster four = cluster(directory, 4)) {
            Rounds<Integer, Double> rounds = Rounds.of(List.of(1, 4), count -> rate(count == 1 ? one : four, count));
            rounds.print("A handler that waits, by members: items a second", rate -> rate);
            rounds.printRatio(4, 1, rate -> rate);
        } finally {
            Directories.delete(directory);
        }
    }

    private static Cluster cluster(Path parent, int size) throws Exception {
        return new Cluster(Cluster.Layout.MEMBER_CLASS_PATH, Files.createDirectory(parent.resolve("of-" + size)))
                .start(size);
    }

    private static double rate(Cluster cluster, int members) throws InterruptedException {
        List<String> items = IntStream.range(0, members * WORKERS * ITEMS_PER_WORKER)
                .mapToObj(Integer::toString)
                .toList();
        IList<String> results = cluster.client().getList("results");
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(TestSources.items(items))
                .rebalance()
                .apply(PythonTransforms.mapUsingPythonBatch(
                        new PythonServiceConfig().setHandlerFile("src/bench/python/handlers/sleeping.py")))
                .setLocalParallelism(WORKERS)
                .writeTo(Sinks.list(results));
        Job job = cluster.client().getJet().newJob(pipeline);
        Waiting.await().until(() -> results.size() >= members * WORKERS * 300);
        long started = System.nanoTime();
        int before = results.size();
        Thread.sleep(8000);
        double rate = (results.size() - before) * 1e9 / (System.nanoTime() - started);
        Jobs.cancel(job);
        List<String> found = new ArrayList<>(results);
        Harness.check(found.size(), (int)
                items.stream().filter(new HashSet<>(found)::contains).count());
        results.destroy();
        return rate;
    }
}
