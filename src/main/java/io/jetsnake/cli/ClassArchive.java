package io.jetsnake.cli;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.jetsnake.client.Resources;
import io.jetsnake.client.Session;
import io.jetsnake.internal.Deadline;
import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * Makes the class-data sharing archive that the launcher names, with which a command starts in half the time.
 *
 * <p>A second JVM makes it, by running one record through a handler, since a JVM that cannot write its archive exits
 * with an error. A stamp beside the archive says for which Java and jars that has been tried, with success or without.
 */
final class ClassArchive {
    private static final String PROPERTY = "jetsnake.class.archive";
    private static final String START_JAR = "jetsnake-start.jar";
    private static final String HANDLER = "def transform_list(items):\n    return items\n";
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    /** Each installation has its own, and nothing tells us when one is removed. */
    private static final int MAX_ARCHIVES = 4;

    private final Path archive;
    private final Path workshop;
    private final FileChannel stamp;
    private final Process trainer;

    private ClassArchive(Path archive, FileChannel stamp) throws IOException {
        this.archive = archive;
        this.workshop = archive.resolveSibling(archive.getFileName() + ".draft");
        this.stamp = stamp;
        FileUtils.deleteDirectory(workshop.toFile());
        Files.writeString(Files.createDirectory(workshop).resolve("handler.py"), HANDLER);
        Files.writeString(workshop.resolve("input.jsonl"), "{\"n\": 1}");
        ProcessBuilder builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:ArchiveClassesAtExit=draft",
                        "-XX:TieredStopAtLevel=1",
                        "-Xmx256m",
                        "-jar",
                        Session.library().resolveSibling(START_JAR).toString(),
                        "run",
                        "handler.py",
                        "--input=input.jsonl")
                .directory(workshop.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD);
        // These could name a cluster, or an agent's port.
        List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS").forEach(builder.environment()::remove);
        builder.environment().put("JETSNAKE_LOCAL_DIRS", "local");
        trainer = builder.start();
    }

    /** Starts on the archive if it is due. Closing the resources waits for it. */
    static void provide(Resources resources) throws Exception {
        String path = System.getProperty(PROPERTY);
        if (path != null) {
            resources.open(() -> startIfDue(Path.of(path).toAbsolutePath()), AutoCloseable::close);
        }
    }

    private void finish() throws InterruptedException {
        try (stamp) {
            Deadline.holdsWithin(PATIENCE, Duration.ofMillis(20), () -> !trainer.isAlive() || Resources.isExiting());
            if (trainer.destroyForcibly().waitFor(1, TimeUnit.SECONDS)
                    && trainer.exitValue() == 0
                    && Files.exists(workshop.resolve("draft"))) {
                Files.move(workshop.resolve("draft"), archive, StandardCopyOption.ATOMIC_MOVE);
            }
            if (!Resources.isExiting()) {
                stamp.truncate(0).write(StandardCharsets.UTF_8.encode(identity(archive)), 0);
            }
            FileUtils.deleteDirectory(workshop.toFile());
            prune();
        } catch (IOException e) {
            return; // Without the archive a command is slower, and no worse.
        }
    }

    private static AutoCloseable startIfDue(Path archive) {
        AutoCloseable held = () -> {};
        try {
            Path file = stampOf(archive);
            if (!Files.exists(file) || !Files.readString(file).equals(identity(archive))) {
                Files.createDirectories(requireNonNull(archive.getParent()));
                FileChannel stamp = FileChannel.open(file, CREATE, WRITE);
                held = stamp;
                if (stamp.tryLock() != null) {
                    Files.deleteIfExists(archive);
                    held = new ClassArchive(archive, stamp)::finish;
                }
            }
        } catch (IOException ignored) {
            // The cache may be read-only.
        }
        return held;
    }

    private static Path stampOf(Path archive) {
        return archive.resolveSibling(archive.getFileName() + ".stamp");
    }

    /** What the JVM compares before it uses an archive, and the archive itself. The launchers look for its size here. */
    private static String identity(Path archive) throws IOException {
        Stream<Path> jars = Stream.of(START_JAR, "jetsnake-cli.jar", "jetsnake.jar", "lib/hazelcast.jar")
                .map(Session.library()::resolveSibling);
        return Stream.concat(jars, Stream.of(archive))
                .map(Path::toFile)
                .map(file -> file + " " + file.length() + " " + file.lastModified() + "\n")
                .reduce(System.getProperty("java.home") + " " + Runtime.version() + "\n", String::concat);
    }

    private void prune() throws IOException {
        List<File> surplus =
                FileUtils.listFiles(requireNonNull(archive.getParent()).toFile(), new String[] {"jsa"}, false).stream()
                        .sorted(Comparator.comparingLong(File::lastModified).reversed())
                        .skip(MAX_ARCHIVES)
                        .toList();
        for (File old : surplus) {
            Files.deleteIfExists(stampOf(old.toPath()));
            Files.deleteIfExists(old.toPath());
        }
    }
}
