package io.jetsnake.example;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.internal.Directories;
import io.jetsnake.internal.LibraryVersion;
import io.jetsnake.support.Page;
import io.jetsnake.support.Ports;
import io.jetsnake.support.Shell;
import io.jetsnake.support.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Types a page's shell sessions in a copy of an example project, and compares what they print with the page. */
final class Terminal implements AutoCloseable {
    private final Path home;
    private final Map<String, String> variables;
    private final Map<String, String> replacements = new HashMap<>();
    private final String clusterName = " --cluster-name " + UUID.randomUUID();
    private final Map<Process, Path> members = new HashMap<>();

    Terminal(String example, Path home) throws Exception {
        this.home = home;
        Shell.run("cp", "-r", "examples/" + example, home.resolve("project").toString())
                .output();
        String quickStart = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx512m";
        variables = Map.of(
                "PATH",
                Path.of("bin").toAbsolutePath() + ":" + System.getenv("PATH"),
                "JAVA_OPTS",
                quickStart,
                "JETSNAKE_LOCAL_DIRS",
                home.resolve("local").toString(),
                "XDG_STATE_HOME",
                home.resolve("state").toString(),
                "MAVEN_OPTS",
                quickStart + " -Dmaven.repo.local=" + repositoryWithJetsnake());
        List<Integer> ports = Ports.free(2);
        replace("5701", ports.get(0).toString());
        replace("5702", ports.get(1).toString());
    }

    /** In every later command. */
    void replace(String shown, String actual) {
        replacements.put(shown, actual);
    }

    void follow(Page page) throws Exception {
        assertThat(page.blocks("shellsession")).isNotEmpty();
        for (String session : page.blocks("shellsession")) {
            follow(session);
        }
    }

    /** A member keeps running, as it would in a terminal of its own. */
    void follow(String session) throws Exception {
        for (String step : session.substring("$ ".length()).split("(?m)^\\$ ")) {
            String[] parts = step.split("\n", 2);
            if (parts[0].startsWith("jetsnake member")) {
                Path log = home.resolve("member-" + members.size() + ".log");
                ProcessBuilder builder = new ProcessBuilder(shell("exec " + parts[0] + clusterName));
                builder.environment().putAll(variables);
                members.put(
                        builder.redirectErrorStream(true)
                                .redirectOutput(log.toFile())
                                .start(),
                        log);
            } else {
                assertThat(run(parts[0])).as(parts[0]).matches(withGaps(parts[1]));
            }
        }
        for (Path log : members.values()) {
            Waiting.await()
                    .untilAsserted(
                            () -> assertThat(log).content().contains("Ready at", "Members {size:" + members.size()));
        }
    }

    /** Its standard output, without the colour codes that some builds of Maven always print. */
    String run(String command) throws Exception {
        List<String> line = shell(command.replace(" --cluster ", clusterName + " --cluster "));
        return Shell.run(variables, new byte[0], line).output().replace("\033[0m", "");
    }

    @Override
    public void close() throws InterruptedException {
        members.keySet().forEach(Process::destroy);
        for (Process member : members.keySet()) {
            member.waitFor(30, TimeUnit.SECONDS);
            member.destroyForcibly();
        }
    }

    /** Three dots stand for text that differs from run to run, and for their line's end too. */
    private static Pattern withGaps(String shown) {
        return Pattern.compile(
                Stream.of(shown.split("\\.{3}\n?", -1)).map(Pattern::quote).collect(Collectors.joining(".*")),
                Pattern.DOTALL);
    }

    private List<String> shell(String command) {
        String typed = Pattern.compile("localhost:9092|\\b570[12]\\b")
                .matcher(command)
                .replaceAll(shown -> replacements.get(shown.group()));
        return List.of(
                "bash", "-c", "cd \"$0\" && " + typed, home.resolve("project").toString());
    }

    /** As after {@code mvn install}. All else is linked, so nothing is downloaded twice and the user's own Jetsnake stays. */
    private Path repositoryWithJetsnake() throws IOException {
        Path real = Path.of(System.getProperty("localRepository"));
        Path own = home.resolve("repository");
        Path library = Files.createDirectories(own.resolve("io/jetsnake/jetsnake/" + LibraryVersion.CURRENT));
        String name = "jetsnake-" + LibraryVersion.CURRENT;
        Files.copy(Path.of("target/jetsnake.jar"), library.resolve(name + ".jar"));
        Files.copy(Path.of("target/lib/kafka/jetsnake-kafka.jar"), library.resolve(name + "-kafka.jar"));
        Files.copy(Path.of("dependency-reduced-pom.xml"), library.resolve(name + ".pom"));
        for (Path folder : List.of(real, real.resolve("io"))) {
            for (Path entry : Directories.list(folder)) {
                Path link = own.resolve(real.relativize(entry));
                if (!Files.exists(link)) {
                    Files.createSymbolicLink(link, entry);
                }
            }
        }
        return own;
    }
}
