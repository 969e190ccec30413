package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.cli.options.HandlerOptions;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.support.Stored;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** Programs and scripts that were written against release 0.1.0 find every name that they use. */
class ReleasedNamesTest {
    @Test
    void everyPublicJavaSignatureIsStillThere() throws IOException {
        Map<String, List<String>> released = Files.readAllLines(Stored.FIXTURES.resolve("0.1.0/java-api.txt")).stream()
                .map(line -> line.split(" ", 2))
                .collect(Collectors.groupingBy(
                        parts -> parts[0], Collectors.mapping(parts -> parts[1], Collectors.toList())));
        assertThat(released).hasSize(17);
        released.forEach((type, signatures) -> {
            StringWriter text = new StringWriter();
            PrintWriter out = new PrintWriter(text);
            java.util.spi.ToolProvider.findFirst("javap")
                    .orElseThrow()
                    .run(out, out, "-protected", "-cp", "target/classes", type);
            assertThat(text.toString().lines().map(line -> line.strip().replaceFirst("( \\{|;)$", "")))
                    .as(type)
                    .containsAll(signatures);
        });
    }

    @Test
    void everyFlagIsStillThere() throws IOException {
        CommandLine command = io.jetsnake.cli.Main.withCommandsFor();
        List<String> released = Files.readAllLines(Stored.FIXTURES.resolve("0.1.0/flags.txt"));
        assertThat(released).hasSize(8);
        for (String line : released) {
            List<String> words = List.of(line.split(" "));
            assertThat(command.getSubcommands()
                            .get(words.get(0))
                            .getCommandSpec()
                            .optionsMap()
                            .keySet())
                    .containsAll(words.subList(1, words.size()));
        }
    }

    @Test
    void everyFlagOfASettingReachesIt() {
        class Command {
            @CommandLine.Mixin
            HandlerOptions options;
        }
        Command command = new Command();
        new CommandLine(command).parseArgs("""
                --handler models/iris.py:score --max-batch-size 11 --max-item-size 12000 --latency-target 13s
                --linger-time 14ms --fork-after-import --call-timeout 15s --slow-call-warning 16s --setup-timeout 17s
                --cleanup-timeout 18s --max-retries 19 --worker-memory-limit 20000000000 --python python3.9
                --installer uv --wheel-dir wheels --cache REFRESH --gpus-per-worker 2 --max-upload-size 21000
                --max-consecutive-failures 22 --env COLOUR=red --python-path local:/srv/lib
                --python-path local:/srv/helper.py --file model=https://example.com/model.bin#sha256=%s
                --file data=local:/srv/data --lookup-map stock:int --lookup-map a:b --param p=text
                """.formatted("ab".repeat(32)).split("\\s+"));

        StageSettings expected = StoredFormatsTest.full()
                .addLookupMap("a:b", String.class)
                .setParameter("p", "text")
                .settings()
                .without(Setting.PLUGIN);
        assertThat(command.options.toConfig("local:/srv/scorer").settings().toStored())
                .usingRecursiveComparison()
                .isEqualTo(expected.toStored());
    }

    @Test
    void noTwoClassesShareAName() throws IOException {
        try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
            assertThat(files.map(file -> file.getFileName().toString()).filter(name -> name.matches("[A-Z].*")))
                    .hasSizeGreaterThan(100)
                    .doesNotHaveDuplicates();
        }
    }
}
