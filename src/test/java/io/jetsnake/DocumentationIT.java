package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.HazelcastInstance;
import io.jetsnake.support.Shell;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the examples in the README and under {@code docs/}. */
class DocumentationIT {
    private static final Pattern BLOCK = Pattern.compile("^```(\\w+)\\n(.*?)^```", Pattern.DOTALL | Pattern.MULTILINE);

    static List<String> javaBlocks() throws IOException {
        return blocks("java").stream()
                .filter(block -> !block.startsWith("// src/"))
                .toList();
    }

    static List<String> quotations() throws IOException {
        return Stream.concat(
                        blocks("python").stream(), blocks("java").stream().filter(block -> block.startsWith("// src/")))
                .toList();
    }

    static List<String> consoleBlocks() throws IOException {
        return blocks("console");
    }

    /** A block is statements that may use {@code hazelcast}, a running member. */
    @ParameterizedTest(name = "{index}")
    @MethodSource("javaBlocks")
    void javaCompilesAndRuns(String block, @TempDir Path directory) throws Exception {
        var lines = block.lines().collect(Collectors.partitioningBy(line -> line.startsWith("import ")));
        String source = """
                import static io.jetsnake.PythonTransforms.*;
                import com.hazelcast.jet.pipeline.*;
                import com.hazelcast.jet.pipeline.test.*;
                import io.jetsnake.*;
                import java.time.*;
                import java.util.*;
                %s
                public class Example {
                    public static void run(com.hazelcast.core.HazelcastInstance hazelcast) throws Exception {
                %s
                    }
                }
                """.formatted(String.join("\n", lines.get(true)), String.join("\n", lines.get(false)));
        Path file = Files.writeString(directory.resolve("Example.java"), source);
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, file.toString()))
                .as(block)
                .isZero();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {directory.toUri().toURL()})) {
            HazelcastInstance member = com.hazelcast.core.Hazelcast.newHazelcastInstance(
                    io.jetsnake.client.Loopback.member().setClassLoader(loader));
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
        String[] parts = block.split("\n", 2);
        assertThat(Path.of(parts[0].split(" ", 2)[1])).content().containsIgnoringWhitespaces(parts[1]);
    }

    /** A block is a command after a dollar sign, and then its output. */
    @ParameterizedTest(name = "{index}")
    @MethodSource("consoleBlocks")
    void aCommandPrintsWhatIsShown(String block) throws Exception {
        String[] parts = block.split("\n", 2);
        assertThat(Shell.run("bash", "-c", parts[0].substring("$ ".length())).output())
                .isEqualTo(parts[1]);
    }

    private static List<String> blocks(String language) throws IOException {
        List<String> blocks = new ArrayList<>();
        try (Stream<Path> pages = Stream.concat(
                Stream.of(Path.of("README.md")), Files.list(Path.of("docs")).sorted())) {
            for (Path page :
                    pages.filter(path -> path.toString().endsWith(".md")).toList()) {
                BLOCK.matcher(Files.readString(page))
                        .results()
                        .filter(match -> match.group(1).equals(language))
                        .forEach(match -> blocks.add(match.group(2)));
            }
        }
        return blocks;
    }
}
