package io.jetsnake.internal.hazelcast;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.impl.HazelcastBootstrap;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hazelcast's own way to run a job's main method. */
public final class JarRunner {
    private JarRunner() {}

    /** It ships exactly one jar. */
    public static void run(
            HazelcastInstance instance, Path jar, @Nullable String jobName, String main, List<String> arguments)
            throws IOException, ClassNotFoundException, IllegalAccessException, InvocationTargetException {
        HazelcastBootstrap.executeJarOnCLI(() -> instance, jar.toString(), null, jobName, main, arguments);
    }
}
