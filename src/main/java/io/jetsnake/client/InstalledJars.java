package io.jetsnake.client;

import com.hazelcast.jet.config.JobClassLoaderFactory;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Has an embedded member read a job's jars where they lie. Jet would unpack them and compress each class into a map, which takes
 * seconds for Kafka's. The class loader lasts as long as the JVM, so later jobs find its classes loaded and compiled.
 */
record InstalledJars(List<URL> jars) implements JobClassLoaderFactory {
    private static final Map<String, ClassLoader> LOADERS = new ConcurrentHashMap<>();

    static InstalledJars of(List<Path> jars) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Path jar : jars) {
            urls.add(jar.toUri().toURL());
        }
        return new InstalledJars(urls);
    }

    @Override
    public ClassLoader getJobClassLoader() {
        return LOADERS.computeIfAbsent(
                jars.toString(),
                unused -> new URLClassLoader(jars.toArray(URL[]::new), InstalledJars.class.getClassLoader()));
    }
}
