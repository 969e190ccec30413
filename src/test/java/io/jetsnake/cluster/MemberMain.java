package io.jetsnake.cluster;

import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.jetsnake.client.Loopback;
import io.jetsnake.support.Ports;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.management.ObjectName;

/** A member in its own JVM: {@code CLUSTER PORT ALL_PORTS...}. It ends when its standard input does. */
public final class MemberMain {
    static final String CENSUS = "census";

    private MemberMain() {}

    public static void main(String[] arguments) throws Exception {
        List<Integer> ports =
                Arrays.stream(arguments).skip(2).map(Integer::valueOf).toList();
        Config config = Ports.joining(Loopback.member(), Integer.parseInt(arguments[1]), ports)
                .setClusterName(arguments[0])
                .setProperty("hazelcast.partition.count", "31")
                .setProperty("hazelcast.jet.job.scan.period", "500");
        config.getJetConfig().setScaleUpDelayMillis(500);
        config.getMapConfig("journal*").getEventJournalConfig().setEnabled(true).setCapacity(1_000_000);
        HazelcastInstance member = Hazelcast.newHazelcastInstance(config);
        while (!Boolean.getBoolean("detached") && System.in.read() >= 0) {
            member.getQueue(CENSUS).add(census());
        }
        if (!Boolean.getBoolean("detached")) {
            Runtime.getRuntime().halt(0);
        }
    }

    /** Hazelcast's own pools grow and shrink as they please, so its threads are left out. */
    private static Map<String, Object> census() throws Exception {
        String histogram = (String) ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "gcClassHistogram",
                        new Object[] {null},
                        new String[] {String[].class.getName()});
        return new TreeMap<>(Map.of(
                "heap",
                ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed(),
                "class loaders",
                Long.valueOf(histogram
                        .lines()
                        .filter(line -> line.endsWith(".JetClassLoader"))
                        .map(line -> line.strip().split("\\s+")[1])
                        .findFirst()
                        .orElse("0")),
                "threads",
                Thread.getAllStackTraces().keySet().stream()
                        .map(Thread::getName)
                        .filter(name -> !name.matches("hz\\..*|ForkJoinPool.*|process reaper.*"))
                        .sorted()
                        .toList()
                        .toString(),
                "reapers",
                Thread.getAllStackTraces().keySet().stream()
                        .filter(thread -> thread.getName().startsWith("process reaper"))
                        .count(),
                "descriptors",
                lastingDescriptors()));
    }

    /** The JVM opens its control group's files for a moment now and then. What has leaked is in every count. */
    static int lastingDescriptors() throws InterruptedException {
        int fewest = Integer.MAX_VALUE;
        for (int i = 0; i < 5; i++) {
            fewest = Math.min(fewest, new File("/dev/fd").list().length);
            Thread.sleep(20);
        }
        return fewest;
    }
}
