package io.jetsnake.internal.runtime;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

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

    /** A forked worker shares the rest with its fork server. */
    private long ownBytes(long pid) {
        return 1024 * number("proc/" + pid + "/smaps_rollup", "Private_Dirty:").orElse(0);
    }

    private double free() {
        double machine = 1024
                * (number("proc/meminfo", "MemAvailable:").orElse(Long.MAX_VALUE)
                        - RESERVED_SHARE * number("proc/meminfo", "MemTotal:").orElse(0));
        DoubleStream unified = groups("", "sys/fs/cgroup")
                .mapToDouble(group -> freeInGroup(group + "/memory.", "max", "current", "inactive_file "));
        DoubleStream first = groups("memory", "sys/fs/cgroup/memory")
                .mapToDouble(group ->
                        freeInGroup(group + "/memory.", "limit_in_bytes", "usage_in_bytes", "total_inactive_file "));
        return DoubleStream.concat(unified, first).reduce(machine, Math::min);
    }

    /** The directories of this process's control group and of those above it, any of which may have the limit. */
    private Stream<Path> groups(String controller, String mount) {
        Path top = Path.of(mount);
        return Stream.concat(
                Stream.of(top),
                lines("proc/self/cgroup")
                        .map(line -> line.split(":", 3))
                        .filter(parts -> parts.length == 3
                                && List.of(parts[1].split(",")).contains(controller))
                        .flatMap(parts -> Stream.iterate(
                                Path.of(mount, parts[2]).normalize(),
                                group -> group != null && group.startsWith(top),
                                Path::getParent)));
    }

    /** The two versions of control groups differ in these names. */
    private double freeInGroup(String prefix, String limit, String used, String cache) {
        return (1 - RESERVED_SHARE) * number(prefix + limit, "").orElse(Long.MAX_VALUE)
                - number(prefix + used, "").orElse(0)
                + number(prefix + "stat", cache).orElse(0);
    }

    private OptionalLong number(String file, String label) {
        return lines(file)
                .filter(line -> line.startsWith(label))
                .map(line -> line.replaceAll("\\D", ""))
                .filter(digits -> !digits.isEmpty())
                .mapToLong(Long::parseLong)
                .findFirst();
    }

    private Stream<String> lines(String file) {
        try {
            return Files.readAllLines(root.resolve(file)).stream();
        } catch (IOException e) {
            return Stream.empty();
        }
    }
}
