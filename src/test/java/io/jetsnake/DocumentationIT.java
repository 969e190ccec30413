package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.HazelcastInstance;
import io.jetsnake.support.Page;
import io.jetsnake.support.Shell;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the examples in the README and under {@code docs/}. {@code TutorialIT} runs the shell sessions. */
class DocumentationIT {
    /** The first line of a block that quotes a file. */
    private static final Pattern SOURCE = Pattern.compile("(?:#|//|<!--) ((?:src|examples|python-handlers)/\\S+).*\\n");

    private static final Pattern SAMPLE = Pattern.compile("<pre>\\{@code\\n(.*?)}</pre>", Pattern.DOTALL);

    static List<String> javaBlocks() throws IOException {
        return blocks("java").stream()
                .filter(block -> !SOURCE.matcher(block).lookingAt())
                .toList();
    }

    static List<String> quotations() throws IOException {
        Stream<String> others = Stream.concat(blocks("java").stream(), blocks("xml").stream());
        return Stream.concat(
                        blocks("python").stream(),
                        others.filter(block -> SOURCE.matcher(block).lookingAt()))
                .toList();
    }

    static List<String> consoleBlocks() throws IOException {
        return blocks("console");
    }

    /** A block is statements that may use {@code hazelcast}, a running member. */
    @ParameterizedTest(name = "{index}")
    @MethodSource("javaBlocks")
    void javaCompilesAndRuns(String block, @TempDir Path directory) throws Exception {
        compile(block, "", directory);
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {directory.toUri().toURL()})) {
            HazelcastInstance member =
                    com.hazelcast.core.Hazelcast.newHazelcastInstance(io.jetsnake.client.Loopback.member()
                            .setClassLoader(loader)
                            .setProperty(
                                    "jetsnake.checkpoint.dir",
                                    directory.resolve("checkpoints").toString()));
            try {
                loader.loadClass("Example")
                        .getMethod("run", HazelcastInstance.class)
                        .invoke(null, member);
            } finally {
                member.shutdown();
            }
        }
    }

    /** A block starts with the path of the file that it quotes. Other tests run those files. */
    @ParameterizedTest(name = "{index}")
    @MethodSource("quotations")
    void aQuotationIsInItsFile(String block) throws IOException {
        Matcher source = SOURCE.matcher(block);
        assertThat(source.lookingAt()).as(block).isTrue();
        assertThat(Path.of(source.group(1))).content().containsIgnoringWhitespaces(block.substring(source.end()));
    }

    /** A block is a command after a dollar sign, and then its output. */
    @ParameterizedTest(name = "{index}")
    @MethodSource("consoleBlocks")
    void aCommandPrintsWhatIsShown(String block) throws Exception {
        String[] parts = block.split("\n", 2);
        assertThat(Shell.run("bash", "-c", parts[0].substring("$ ".length())).output())
                .isEqualTo(parts[1]);
    }

    @ParameterizedTest
    @MethodSource("io.jetsnake.support.Page#all")
    void aPageIsInTheReadmeAndItsLinksLeadSomewhere(Page page) {
        if (page.file().startsWith("docs")) {
            assertThat(new Page(Path.of("README.md")).links())
                    .contains(page.file().toString());
        }
        for (String link : page.links()) {
            String[] parts = link.split("#");
            Path target = parts[0].isEmpty() ? page.file() : page.file().resolveSibling(parts[0]);
            assertThat(target).exists();
            if (parts.length > 1) {
                assertThat(new Page(target).anchors()).as(link).contains(parts[1]);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "package-info",
                "PythonTransforms",
                "PythonServiceConfig",
                "PythonExtension",
                "PythonService",
                "RunningStage",
                "PythonResult",
                "PythonJobs",
                "CheckpointConfig",
                "PythonState",
                "PythonPlugin",
                "MemberReport",
                "OfficialConfigAdapter"
            })
    void anEntryPointsJavadocHasASampleThatCompiles(String name, @TempDir Path directory) throws IOException {
        Matcher sample = SAMPLE.matcher(Files.readString(Path.of("src/main/java/io/jetsnake", name + ".java")));
        assertThat(sample.find()).isTrue();
        compile(sample.group(1).replaceAll("(?m)^ \\*", ""), """
                record Payment(String card, double amount) {}
                record Score(double risk) {}
                static Payment payment;
                static StreamStage<Payment> payments;
                static Pipeline pipeline;
                static PythonServiceConfig config;
                static com.hazelcast.jet.Job job;
                """, directory);
    }

    private static void compile(String statements, String members, Path directory) throws IOException {
        var lines = statements.lines().collect(Collectors.partitioningBy(line -> line.startsWith("import ")));
        String source = """
                import static io.jetsnake.PythonTransforms.*;
                import com.hazelcast.jet.config.JobConfig;
                import com.hazelcast.jet.pipeline.*;
                import com.hazelcast.jet.pipeline.test.*;
                import io.jetsnake.*;
                import java.time.*;
                import java.util.*;
                %s
                public class Example {
                %s
                    public static void run(com.hazelcast.core.HazelcastInstance hazelcast) throws Exception {
                %s
                    }
                }
                """.formatted(String.join("\n", lines.get(true)), members, String.join("\n", lines.get(false)));
        Path file = Files.writeString(directory.resolve("Example.java"), source);
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, file.toString()))
                .as(statements)
                .isZero();
    }

    private static List<String> blocks(String language) throws IOException {
        return Page.all().stream()
                .flatMap(page -> page.blocks(language).stream())
                .toList();
    }
}
