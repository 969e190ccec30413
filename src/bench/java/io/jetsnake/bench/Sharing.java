package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.pipeline.BatchStage;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Waiting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The proportional set size of all of a stage's processes, once every worker has gone through a 500 MB model. */
final class Sharing extends Harness {
    private static final String ONE = "1 worker";
    private static final String FORKED = "4 workers, forked";
    private static final int ITEMS = 64;

    private Sharing() {
        super(ITEMS + 1);
    }

    static void run(HazelcastInstance member) throws Exception {
        Rounds<String, Double> rounds = Rounds.of(List.of(ONE, FORKED, "4 workers"), contender -> {
            PythonServiceConfig config = new PythonServiceConfig()
                    .setHandlerFile("src/bench/python/handlers/large_model.py")
                    .setForkAfterImport(contender.equals(FORKED));
            Sharing trial = new Sharing();
            Job job = trial.start(
                    member,
                    (BatchStage<String> input) -> input.apply(PythonTransforms.mapUsingPythonBatch(config))
                            .setLocalParallelism(contender.equals(ONE) ? 1 : 4));
            Waiting.await().until(() -> trial.received() == ITEMS);
            double megabytes = 0;
            for (ProcessHandle process : ProcessHandle.current().descendants().toList()) {
                megabytes += Files.readAllLines(Path.of("/proc/" + process.pid() + "/smaps_rollup")).stream()
                        .filter(line -> line.startsWith("Pss:"))
                        .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1e6)
                        .sum();
            }
            Jobs.cancel(job);
            return megabytes;
        });
        rounds.print("A model of 500 MB, proportional set size in MB", size -> size);
        rounds.printRatio(FORKED, ONE, size -> size);
    }

    @Override
    Object input(long index) {
        return index < ITEMS ? "item" : null;
    }

    @Override
    void receive(long index, Object result) {
        check("0.5", result);
    }
}
