package io.jetsnake.cli;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.impl.HazelcastBootstrap;
import com.hazelcast.jet.Job;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "submit",
        description =
                "Runs a Java job, with Jetsnake shipped along. Its main gets the cluster from Hazelcast.bootstrappedInstance().")
final class SubmitCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "JOB.jar", description = "The job's classes.")
    private Path jar;

    @Parameters(
            index = "1..*",
            paramLabel = "ARGUMENT",
            description = "For the job's main. Put -- before any that looks like a flag of ours.")
    private List<String> arguments = new ArrayList<>();

    @Option(names = "--jars", split = ",", paramLabel = "JAR", description = "Further jars that the job needs.")
    private List<Path> others = new ArrayList<>();

    @Option(names = "--class", paramLabel = "NAME", description = "Default: the jar's Main-Class.")
    private @Nullable String mainClass;

    @Option(names = "--name", paramLabel = "NAME", description = "Of the job.")
    private @Nullable String name;

    @Mixin
    private ClusterOptions cluster;

    @Override
    public Integer call() throws Exception {
        try (Resources resources = new Resources()) {
            Path bundle = resources.open(() -> Files.createTempFile("jetsnake-submit-", ".jar"), Files::deleteIfExists);
            String main = bundle(bundle);
            checkMain(bundle, main);
            Session session = cluster.connectOrEmbed(resources);
            // The bootstrap shuts its instance down when main returns, so an embedded member is reached through a
            // client.
            HazelcastInstance instance = session.remote()
                    ? session.hazelcast()
                    : resources.open(() -> clientOf(session.hazelcast()), HazelcastInstance::shutdown);
            if (!session.remote()) {
                resources.open(session::hazelcast, SubmitCommand::cancelAll);
            }
            runMain(instance, bundle, main);
            if (!session.remote()) {
                session.hazelcast().getJet().getJobs().stream()
                        .filter(job -> !job.getStatus().isTerminal() || !job.isUserCancelled())
                        .forEach(Job::join);
            }
        }
        return 0;
    }

    /** The bootstrap would exit without a word. */
    private void checkMain(Path bundle, String main) throws IOException {
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {bundle.toUri().toURL()})) {
            Class<?> type = loader.loadClass(main);
            if (!Modifier.isStatic(
                            type.getDeclaredMethod("main", String[].class).getModifiers())
                    || !Modifier.isPublic(type.getModifiers())) {
                throw new NoSuchMethodException();
            }
        } catch (ReflectiveOperationException | LinkageError e) {
            throw Stop.mistake(jar + " has no public class " + main + " with a static main method"
                    + (e instanceof LinkageError ? " that can be loaded: " + e : ""));
        }
    }

    /** Hazelcast's own way to run a job's main; there is no public one. It ships exactly one jar. */
    private void runMain(HazelcastInstance instance, Path bundle, String main) throws IOException {
        try {
            HazelcastBootstrap.executeJarOnCLI(() -> instance, bundle.toString(), null, name, main, arguments);
        } catch (ClassNotFoundException | IllegalAccessException e) {
            throw Stop.mistake("cannot call the main method of " + main + ": " + e);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof CompletionException failedJob) {
                throw failedJob;
            }
            // This is the user's own program, so its stack is what they need.
            Objects.requireNonNull(e.getCause()).printStackTrace();
            throw Stop.failure(main + " failed");
        }
    }

    /** Merges the job's jars with ours, and returns the name of the main class. */
    private String bundle(Path target) throws IOException {
        List<Path> parts = new ArrayList<>(List.of(jar));
        parts.addAll(others);
        parts.add(Session.library());
        String main = mainClass;
        Set<String> seen = new HashSet<>();
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(target))) {
            for (Path part : parts) {
                try (JarFile in = open(part)) {
                    Manifest manifest = in.getManifest();
                    if (main == null && part.equals(jar) && manifest != null) {
                        main = manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS);
                    }
                    copyEntries(in, out, seen);
                }
            }
        }
        if (main == null) {
            throw Stop.mistake(jar + " names no Main-Class. Name one with --class");
        }
        return main;
    }

    private static void copyEntries(JarFile in, JarOutputStream out, Set<String> seen) throws IOException {
        for (ZipEntry entry : Collections.list(in.entries())) {
            // A signature would no longer match.
            if (!entry.getName().matches("META-INF/[^/]*\\.(SF|RSA|DSA|EC)") && seen.add(entry.getName())) {
                out.putNextEntry(new ZipEntry(entry.getName()));
                try (InputStream content = in.getInputStream(entry)) {
                    content.transferTo(out);
                }
            }
        }
    }

    private static JarFile open(Path file) {
        try {
            return new JarFile(file.toFile());
        } catch (IOException e) {
            throw Stop.mistake(file + (Files.exists(file) ? " is not a jar" : ": no such file"));
        }
    }

    private static HazelcastInstance clientOf(HazelcastInstance member) {
        int port = member.getCluster().getLocalMember().getAddress().getPort();
        return ClusterOptions.client(member.getConfig().getClusterName(), List.of(Loopback.ADDRESS + ":" + port));
    }

    private static void cancelAll(HazelcastInstance member) throws Exception {
        for (Job job : member.getJet().getJobs()) {
            if (!job.getStatus().isTerminal()) {
                Session.cancel(job);
            }
        }
    }
}
