package io.jetsnake.internal.project;

import java.io.File;
import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Objects;

/** Where a user says that a project or a file is. */
public record FileLocation(Kind kind, String path) {
    private static final String CLASSPATH = "classpath:";
    private static final String LOCAL = "local:";

    public enum Kind {
        /** On the submitter's disk. */
        PATH,
        /** On the submitter's class path. */
        CLASSPATH,
        /** On each member's disk. */
        LOCAL,
        /** The path is an http or https URL. */
        HTTP
    }

    public static FileLocation parse(String text) throws IOException {
        if (text.startsWith(CLASSPATH)) {
            return new FileLocation(
                    Kind.CLASSPATH, text.substring(CLASSPATH.length()).replaceAll("^/+|/+$", ""));
        }
        if (text.startsWith(LOCAL)) {
            if (!text.startsWith(LOCAL + "/")) {
                throw new IOException("a local: path must be absolute");
            }
            return new FileLocation(Kind.LOCAL, text.substring(LOCAL.length()).replaceAll("^/+", "/"));
        }
        if (text.matches("(?is)https?://.+")) {
            return new FileLocation(Kind.HTTP, text);
        }
        return new FileLocation(Kind.PATH, new File(text).getCanonicalPath());
    }

    public boolean isUploaded() {
        return kind == Kind.PATH || kind == Kind.CLASSPATH;
    }

    /** For a location that is uploaded. A jar that has to be opened is added to the collection, for closing. */
    public Path open(Collection<FileSystem> opened) throws IOException {
        if (kind == Kind.PATH) {
            return Path.of(path);
        }
        ClassLoader loader = Objects.requireNonNullElse(
                Thread.currentThread().getContextClassLoader(), FileLocation.class.getClassLoader());
        URL url = path.isEmpty() ? null : loader.getResource(path);
        if (url == null) {
            throw new IOException("it is not on the class path");
        }
        if (url.openConnection() instanceof JarURLConnection entry) {
            FileSystem jar = FileSystems.newFileSystem(onDisk(entry.getJarFileURL()));
            opened.add(jar);
            return jar.getPath("/", entry.getEntryName());
        }
        return onDisk(url);
    }

    private static Path onDisk(URL url) throws IOException {
        try {
            URI uri = url.toURI();
            if (!"file".equals(uri.getScheme())) {
                throw new IOException(url + " is neither in a directory nor in a plain jar");
            }
            return Path.of(uri);
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }

    /** Without a URL's credentials and query, which may be secret. */
    @Override
    public String toString() {
        return switch (kind) {
            case PATH -> path;
            case CLASSPATH -> CLASSPATH + path;
            case LOCAL -> LOCAL + path;
            case HTTP -> path.replaceFirst("://[^/]*@", "://").replaceFirst("(?s)[?#].*", "");
        };
    }
}
