package io.jetsnake.internal.runtime;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;

/** Tells how many more workers fit into the memory of this machine or container. Only Linux says; elsewhere all do. */
final class FreeMemory {
    /** A worker grows with its batches, and its import may take more than it keeps. */
    private static final double MARGIN = 1.5;

    private static final double RESERVED_SHARE = 0.05;

    private final Path root;

    /** @param root has {@code proc} and {@code sys} */
    FreeMemory(Path root) {
        this.root = root;
    }

    /** @param promised what the JVM's heap may yet take */
    int roomFor(List<Long> pids, long promised) {
        long each = pids.stream().mapToLong(this::ownBytes).max().orElse(0);
        return (int) Math.max(0, (free() - promised) / (MARGIN * Math.max(each, 1)));
    }

    /** A forked worker shares the rest with its template. */
    private long ownBytes(long pid) {
        return 1024 * number("proc/" + pid + "/smaps_rollup", "Private_Dirty:").orElse(0);
    }

    private double free() {
        double machine = 1024
                * (number("proc/meminfo", "MemAvailable:").orElse(Long.MAX_VALUE)
                        - RESERVED_SHARE * number("proc/meminfo", "MemTotal:").orElse(0));
        return Math.min(
                machine,
                Math.min(
                        freeInGroup("sys/fs/cgroup/memory.", "max", "current", "inactive_file "),
                        freeInGroup(
                                "sys/fs/cgroup/memory/memory.",
                                "limit_in_bytes",
                                "usage_in_bytes",
                                "total_inactive_file ")));
    }

    /** The two versions of control groups differ in these names. */
    private double freeInGroup(String prefix, String limit, String used, String cache) {
        return (1 - RESERVED_SHARE) * number(prefix + limit, "").orElse(Long.MAX_VALUE)
                - number(prefix + used, "").orElse(0)
                + number(prefix + "stat", cache).orElse(0);
    }

    private OptionalLong number(String file, String label) {
        try {
            return Files.readAllLines(root.resolve(file)).stream()
                    .filter(line -> line.startsWith(label))
                    .map(line -> line.replaceAll("\\D", ""))
                    .filter(digits -> !digits.isEmpty())
                    .mapToLong(Long::parseLong)
                    .findFirst();
        } catch (IOException e) {
            return OptionalLong.empty();
        }
    }
}
