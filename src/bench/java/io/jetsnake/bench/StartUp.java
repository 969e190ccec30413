package io.jetsnake.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jetsnake.support.Shell;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** From a command's start to its end, for one item, against the first release. {@code bin/benchmark} builds that. */
final class StartUp {
    private static final String NOW = "this checkout";
    private static final String RELEASE = "release 0.1.0";
    private static final String PROGRAM = """
            import time
            started = time.perf_counter()
            import jetsnake
            with jetsnake.connect() as jet:
                assert jet.items("a").map(str.upper).collect() == ["A"]
                print(time.perf_counter() - started)
            """;

    private StartUp() {}

    static void run() throws Exception {
        Map<String, Path> roots = Map.of(NOW, Path.of("."), RELEASE, Benchmark.WORK.resolve("release"));
        compare("jetsnake run on one line, s", name -> {
            List<String> command =
                    List.of(roots.get(name).resolve("bin/jetsnake").toString(), "run", "python-handlers/echo.py");
            long started = System.nanoTime();
            Harness.check(
                    "echo-a\n",
                    Shell.run(Map.of("JAVA_OPTS", ""), "a\n".getBytes(UTF_8), command)
                            .output());
            return (System.nanoTime() - started) / 1e9;
        });
        compare("From importing jetsnake to the first result, s", name -> {
            var variables = Map.of(
                    "JAVA_OPTS",
                    "",
                    "PYTHONPATH",
                    roots.get(name).resolve("src/main/python").toString());
            return Double.valueOf(Shell.run(variables, new byte[0], List.of("python3", "-c", PROGRAM))
                    .output());
        });
    }

    private static void compare(String title, Rounds.Trial<String, Double> trial) throws Exception {
        Rounds<String, Double> rounds = Rounds.of(List.of(NOW, RELEASE), trial);
        rounds.print(title, seconds -> seconds);
        rounds.printRatio(NOW, RELEASE, seconds -> seconds);
    }
}
