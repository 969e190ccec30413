package io.jetsnake.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** What Linux has counted for all cores together, whichever process they worked for. */
final class Machine {
    private static final double TICKS_PER_SECOND = 100;

    private Machine() {}

    static double busySeconds() throws IOException {
        return seconds(1, 2, 3, 6, 7);
    }

    /** In which a virtual machine wanted a core, and its host gave that to someone else. */
    static double stolenSeconds() throws IOException {
        return seconds(8);
    }

    private static double seconds(int... columns) throws IOException {
        String[] ticks = Files.readAllLines(Path.of("/proc/stat")).get(0).split(" +");
        return IntStream.of(columns).mapToLong(i -> Long.parseLong(ticks[i])).sum() / TICKS_PER_SECOND;
    }
}
