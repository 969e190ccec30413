package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.pipeline.BatchStage;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import java.lang.management.ManagementFactory;
import java.util.List;

/** Memory while a source floods a slow handler with fresh 10 KB strings, at two volumes. */
final class Flood extends Harness {
    private static final String SMALL = "200 MB";
    private static final String LARGE = "2 GB";
    private static final int SAMPLES = 10;

    private final long sampleEvery;
    private double heapMegabytes;
    private double workerMegabytes;

    private Flood(long count) {
        super(count);
        sampleEvery = count / SAMPLES;
    }

    static void run(HazelcastInstance member) throws Exception {
        PythonServiceConfig config = new PythonServiceConfig().setHandlerFile("src/bench/python/slow.py");
        Rounds<String, Flood> rounds = Rounds.of(List.of(SMALL, LARGE), volume -> {
            Flood trial = new Flood(volume.equals(SMALL) ? 20_000 : 200_000);
            trial.run(
                    member,
                    (BatchStage<String> stage) -> stage.apply(PythonTransforms.mapUsingPythonBatch(config))
                            .setLocalParallelism(1));
            return trial;
        });
        rounds.print("Flooding a slow handler: peak live heap, MB", trial -> trial.heapMegabytes);
        rounds.printRatio(LARGE, SMALL, trial -> trial.heapMegabytes);
        rounds.print("Peak resident memory of the worker, MB", trial -> trial.workerMegabytes);
        rounds.printRatio(LARGE, SMALL, trial -> trial.workerMegabytes);
    }

    @Override
    Object input(long index) {
        return "x".repeat(10_000);
    }

    @Override
    void receive(long index, Object result) {
        workerMegabytes = Long.parseLong((String) result) * 1024 / 1e6;
        if (index % sampleEvery == sampleEvery / 2) {
            System.gc();
            long used = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
            heapMegabytes = Math.max(heapMegabytes, used / 1e6);
        }
    }
}
