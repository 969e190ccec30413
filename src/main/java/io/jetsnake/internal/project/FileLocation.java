package io.jetsnake.internal.project;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;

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

    /** For a location that is uploaded. */
    public Path open(ClassPath resources) throws IOException {
        return kind == Kind.PATH ? Path.of(path) : resources.open(path);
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
