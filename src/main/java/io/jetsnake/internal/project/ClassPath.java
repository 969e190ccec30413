package io.jetsnake.internal.project;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Opens resources as files, wherever a class loader has them: in a directory, a jar, or a jar within a jar. */
public final class ClassPath implements Closeable {
    private final Deque<Closeable> opened = new ArrayDeque<>();

    /** A file or a directory. It can be read until this is closed. */
    Path open(String name) throws IOException {
        // Hazelcast runs a job jar's main method without making its loader the thread's.
        List<ClassLoader> callers = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(frames -> frames.map(frame -> frame.getDeclaringClass().getClassLoader())
                        .toList());
        URL url = Stream.concat(Stream.of(Thread.currentThread().getContextClassLoader()), callers.stream())
                .filter(loader -> loader != null && !name.isEmpty())
                .distinct()
                .map(loader -> loader.getResource(name))
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow(() -> new IOException("it is not on the class path"));
        return open(url, 0);
    }

    /** The directory of a class's package, in the place that the class was loaded from. */
    public Path openPackageOf(Class<?> type) throws IOException {
        return open(Objects.requireNonNull(type.getResource(type.getSimpleName() + ".class")), 1);
    }

    @Override
    public void close() throws IOException {
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    private Path open(URL url, int levelsUp) throws IOException {
        if (!(url.openConnection() instanceof JarURLConnection connection)) {
            return up(onDisk(url), levelsUp);
        }
        String entry = connection.getEntryName().replaceFirst("/$", "");
        String name = entry.replaceFirst("(/[^/]*){" + levelsUp + "}$", "");
        URL jar = connection.getJarFileURL();
        FileSystem files = FileSystems.newFileSystem(
                jar.getProtocol().equals("file") ? onDisk(jar) : copy(connection.getJarFile(), name));
        opened.push(files);
        return files.getPath("/", name);
    }

    /** Only its own loader can read a nested jar. That jar is shared, so it stays open. */
    private Path copy(JarFile jar, String name) throws IOException {
        Path copy = Files.createTempFile("jetsnake-resources-", ".zip");
        opened.push(() -> Files.delete(copy));
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(copy)))) {
            zip.setLevel(Deflater.NO_COMPRESSION);
            for (JarEntry entry : Collections.list(jar.entries())) {
                if ((entry.getName() + "/").startsWith(name + "/")) {
                    zip.putNextEntry(new ZipEntry(entry.getName()));
                    try (InputStream content = jar.getInputStream(entry)) {
                        content.transferTo(zip);
                    }
                }
            }
        }
        return copy;
    }

    private static Path up(Path path, int levels) {
        return levels == 0 ? path : up(Objects.requireNonNull(path.getParent()), levels - 1);
    }

    private static Path onDisk(URL url) throws IOException {
        if (!url.getProtocol().equals("file")) {
            throw new IOException(url + " is neither in a directory nor in a jar");
        }
        try {
            return Path.of(url.toURI());
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }
}
