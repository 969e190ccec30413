package io.jetsnake.bench;

import io.jetsnake.support.Shell;
import java.util.List;

/** The whole of {@code jetsnake run} in a small heap, start-up included, at two lengths of input. */
final class CommandLine {
    private static final String PIPE =
            "set -o pipefail; seq \"$0\" | JAVA_OPTS=-Xmx256m bin/jetsnake run python-handlers/echo.py "
                    + "| cmp - <(seq \"$0\" | sed s/^/echo-/)";

    private CommandLine() {}

    static void run() throws Exception {
        Rounds<String, Double> rounds = Rounds.of(List.of("1000000", "10000000"), lines -> {
            long started = System.nanoTime();
            Shell.run("bash", "-c", PIPE, lines).output();
            return (System.nanoTime() - started) / 1e9;
        });
        rounds.print("jetsnake run in a 256 MB heap, by lines of input, s", seconds -> seconds);
        rounds.printRatio("10000000", "1000000", seconds -> seconds);
    }
}
