package io.jetsnake.cli;

import io.jetsnake.client.Versions;
import java.io.File;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;

/** Puts Hazelcast on the class path before {@link Main} is loaded: the user's jars if they name any, or else ours. */
public final class HazelcastJar {
    private HazelcastJar() {}

    /** The jar's manifest names this class as its launcher agent. */
    public static void agentmain(String arguments, Instrumentation jvm) throws URISyntaxException {
        String own = System.getenv().getOrDefault(Versions.OWN_JAR, "");
        Path here = Path.of(HazelcastJar.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        boolean hasHazelcast = false;
        for (String path : own.isEmpty()
                ? List.of(here.resolveSibling("lib/hazelcast.jar").toString())
                : List.of(own.split(File.pathSeparator))) {
            try (JarFile jar = new JarFile(path)) {
                hasHazelcast |= jar.getEntry("com/hazelcast/core/Hazelcast.class") != null;
                jvm.appendToSystemClassLoaderSearch(jar);
            } catch (IOException e) {
                refuse(path + " cannot be read as a jar");
            }
        }
        if (!hasHazelcast) {
            refuse(own + " does not hold Hazelcast");
        }
    }

    @SuppressWarnings("SystemExitOutsideMain")
    private static void refuse(String problem) {
        System.err.println("jetsnake: " + problem + ". Check " + Versions.OWN_JAR);
        System.exit(ExitCodes.USAGE);
    }
}
