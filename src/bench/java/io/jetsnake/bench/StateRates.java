package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.pipeline.BatchStage;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A running sum for each key, with a snapshot every second and one worker. The keys take turns. */
final class StateRates {
    private static final String JETSNAKE = "Jetsnake";
    private static final String PER_ITEM = "Jetsnake, per_item";

    private StateRates() {}

    static void run(HazelcastInstance member) throws Exception {
        Map<String, Rival> rivals = new LinkedHashMap<>();
        try {
            if (Boolean.getBoolean("peers")) {
                rivals.put("Bytewax", new Rival("bytewax", "bytewax_peer.py"));
                rivals.put("PyFlink", new Rival("flink", "flink_state_peer.py"));
            }
            compare(member, rivals, "sum", 10_000, "A running sum for 10,000 keys");
            compare(member, rivals, "large", 1000, "With 100 KB of state for each of 1,000 keys");
        } finally {
            for (Rival rival : rivals.values()) {
                rival.close();
            }
        }
    }

    static PythonServiceConfig config(String function) {
        return new PythonServiceConfig()
                .setHandlerFile("src/bench/python/handlers/sums.py")
                .setHandlerFunction(function);
    }

    static Function<BatchStage<Map.Entry<String, Long>>, BatchStage<?>> stage(PythonServiceConfig config) {
        config.<Map.Entry<String, Long>>setInputFn(Map.Entry::getValue);
        return stage -> stage.apply(PythonTransforms.<Map.Entry<String, Long>, Long>mapStatefulUsingPythonBatch(
                        Map.Entry::getKey, config, Long.class))
                .setLocalParallelism(1);
    }

    private static void compare(
            HazelcastInstance member, Map<String, Rival> rivals, String workload, int keys, String title)
            throws Exception {
        List<String> contenders = Stream.concat(Stream.of(JETSNAKE, PER_ITEM), rivals.keySet().stream())
                .toList();
        Rounds<String, Rate> rounds = Rounds.of(
                contenders,
                name -> rivals.containsKey(name)
                        ? rivals.get(name).measure(workload)
                        : new Sums(keys)
                                .measure(
                                        member,
                                        stage(config(workload + (name.equals(JETSNAKE) ? "_of_list" : "_of_item"))
                                                .setStateCacheSize(256 << 20))));
        rounds.print(title + ", in thousands of items a second", rate -> rate.itemsPerSecond() / 1000);
        for (String rival : rivals.keySet()) {
            System.out.println("  " + rival + ": "
                    + rounds.measurements().get(rival).get(0).form());
            rounds.printRatio(JETSNAKE, rival, Rate::itemsPerSecond);
        }
    }

    private static final class Sums extends Throughput {
        private final Object[] items;

        Sums(int keys) {
            super(List.of(), List.of());
            items = IntStream.range(0, keys)
                    .mapToObj(key -> Map.entry("key-" + key, key % 7 + 1L))
                    .toArray();
        }

        @Override
        JobConfig jobConfig() {
            return new JobConfig()
                    .setProcessingGuarantee(ProcessingGuarantee.EXACTLY_ONCE)
                    .setSnapshotIntervalMillis(1000);
        }

        @Override
        Object input(long index) {
            return items[(int) (index % items.length)];
        }

        @Override
        void receive(long index, Object result) {
            check((index % items.length % 7 + 1) * (index / items.length + 1), result);
        }
    }
}
