package io.jetsnake.bench;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.jetsnake.client.Loopback;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Entry point of {@code bin/benchmark}. */
public final class Benchmark {
    static final Path WORK = Path.of("target/benchmark").toAbsolutePath();

    private Benchmark() {}

    /** {@code -Dwork=REGEX} chooses among a section's workloads. */
    static boolean wants(String workload) {
        return workload.matches(System.getProperty("work", ".*"));
    }

    /** Those that {@code -Dagainst=REGEX} chooses, if they are installed. */
    static List<String> peers(String... names) {
        return Stream.of(names)
                .filter(name -> Boolean.getBoolean("peers") && name.matches(System.getProperty("against", ".*")))
                .toList();
    }

    private interface Section {
        void run(HazelcastInstance member) throws Exception;
    }

    public static void main(String[] arguments) throws Exception {
        Map<String, Section> sections = new LinkedHashMap<>();
        sections.put("throughput", Workloads::run);
        sections.put("scaling", Workloads::scaling);
        sections.put("members", member -> Members.run());
        sections.put("pool", Elasticity::run);
        sections.put("service", member -> Serving.run());
        sections.put("update", Updating::run);
        sections.put("latency", Latency::run);
        sections.put("tail", TailLatency::run);
        sections.put("start", Start::run);
        sections.put("idle", Idle::run);
        sections.put("sharing", Sharing::run);
        sections.put("collect", Collect::run);
        sections.put("parquet", member -> ParquetMemory.run());
        sections.put("parquet-models", member -> Programs.parquet());
        sections.put("nexmark", member -> Programs.nexmark());
        sections.put("kafka", member -> Programs.kafka());
        sections.put("checkpoints", member -> Programs.checkpoints());
        sections.put("state", StateRates::run);
        sections.put("state-size", StateSizes::run);
        sections.put("warm-start", WarmStart::run);
        sections.put("typed", Typed::run);
        sections.put("tables", Tables::run);
        sections.put("command-line", CommandLine::run);
        sections.put("start-up", member -> StartUp.run());
        sections.put("tune", member -> Tuning.run());
        sections.put("cancel", Cancel::run);
        sections.put("flood", Flood::run);
        sections.put("codec", member -> Codec.run());
        List<String> chosen = arguments.length == 0 ? List.copyOf(sections.keySet()) : List.of(arguments);
        if (!sections.keySet().containsAll(chosen)) {
            System.err.println("The sections are " + sections.keySet());
            System.exit(2);
        }
        HazelcastInstance member = Hazelcast.newHazelcastInstance(
                Loopback.member().setProperty("jetsnake.local.dirs", "target/benchmark/local"));
        try {
            System.out.printf(
                    "Java %s, Hazelcast %s, %d cores. Medians of %d interleaved rounds, with the range.%n",
                    Runtime.version(),
                    member.getCluster().getLocalMember().getVersion(),
                    Runtime.getRuntime().availableProcessors(),
                    Rounds.COUNT);
            for (String name : chosen) {
                double stolen = Machine.stolenSeconds();
                long started = System.nanoTime();
                sections.get(name).run(member);
                System.out.printf(
                        "%nDuring '%s', the host withheld %.2f cores on average.%n",
                        name, (Machine.stolenSeconds() - stolen) * 1e9 / (System.nanoTime() - started));
            }
        } finally {
            member.shutdown();
        }
    }
}
