package io.jetsnake.cli;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JobAlreadyExistsException;
import io.jetsnake.cli.options.ClusterOptions;
import io.jetsnake.client.ClusterChoice;
import io.jetsnake.client.ClusterClient;
import io.jetsnake.client.JobLifecycle;
import io.jetsnake.client.Loopback;
import io.jetsnake.client.Resources;
import io.jetsnake.client.RunFailedException;
import io.jetsnake.client.Session;
import io.jetsnake.client.UsageException;
import io.jetsnake.internal.hazelcast.JarRunner;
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
import java.util.concurrent.CompletionException;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import org.jspecify.annotations.Nullable;

/** Runs the main method of a Java job. */
record JarSubmission(
        Path jar,
        List<Path> others,
        @Nullable String mainClass,
        @Nullable String name,
        List<String> arguments) {
    void run(ClusterOptions cluster, Resources resources) throws Exception {
        Path bundle = resources.open(() -> Files.createTempFile("jetsnake-submit-", ".jar"), Files::deleteIfExists);
        String main = bundle(bundle);
        checkMain(bundle, main);
        Session session = cluster.connectOrEmbed(resources);
        if (session.isRemote()) {
            session.checkVersions();
            runMain(session.hazelcast(), bundle, main);
            return;
        }
        // The bootstrap shuts its instance down when main returns, so an embedded member is reached through a client.
        HazelcastInstance client = resources.open(() -> clientOf(session.hazelcast()), HazelcastInstance::shutdown);
        resources.open(() -> session, Session::endAll);
        runMain(client, bundle, main);
        session.hazelcast().getJet().getJobs().stream()
                .filter(job -> !job.getStatus().isTerminal() || !job.isUserCancelled())
                .forEach(JobLifecycle::join);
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
            throw new UsageException(jar + " has no public class " + main + " with a static main method"
                    + (e instanceof LinkageError ? " that can be loaded: " + e : ""));
        }
    }

    private void runMain(HazelcastInstance instance, Path bundle, String main) throws IOException {
        try {
            JarRunner.run(instance, bundle, name, main, arguments);
        } catch (ClassNotFoundException | IllegalAccessException e) {
            throw new UsageException("cannot call the main method of " + main + ": " + e);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof CompletionException failedJob) {
                throw failedJob;
            }
            if (e.getCause() instanceof JobAlreadyExistsException) {
                throw new RunFailedException(
                        "the cluster already has an active job with this job's name. 'jetsnake jobs' lists it, and 'jetsnake cancel' ends it");
            }
            // This is the user's own program, so its stack is what they need.
            Objects.requireNonNull(e.getCause()).printStackTrace();
            throw new RunFailedException(main + " failed");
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
            throw new UsageException(jar + " names no Main-Class. Name one with --class");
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
            throw new UsageException(file + (Files.exists(file) ? " is not a jar" : ": no such file"));
        }
    }

    private static HazelcastInstance clientOf(HazelcastInstance member) {
        int port = member.getCluster().getLocalMember().getAddress().getPort();
        return new ClusterClient(new ClusterChoice(
                        List.of(Loopback.ADDRESS + ":" + port),
                        member.getConfig().getClusterName(),
                        null))
                .hazelcast();
    }
}
