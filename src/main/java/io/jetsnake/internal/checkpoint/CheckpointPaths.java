package io.jetsnake.internal.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jetsnake.internal.Arguments;
import io.jetsnake.internal.Directories;
import io.jetsnake.internal.Failure;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where checkpoints are. A location is an absolute path or an {@code s3://} URL. Each stream has a folder under a root. */
public final class CheckpointPaths {
    /** In place of a root: the job's snapshots stay in the cluster's memory. */
    public static final String MEMORY = "memory";

    public static final String VARIABLE = "JETSNAKE_CHECKPOINT_DIR";
    public static final String PROPERTY = "jetsnake.checkpoint.dir";

    /** Under the working directory. */
    public static final String DEFAULT = ".jetsnake/checkpoints";

    private static final String S3 = "s3://";
    private static final String S3_STORE = "io.jetsnake.internal.s3.S3Store";

    private static @Nullable ClassLoader s3Jars;

    private CheckpointPaths() {}

    /** Makes a root or a location of what a user has given. Throws an {@link IllegalArgumentException} for anything else. */
    public static String checked(String given) {
        Arguments.text(given, "the checkpoint directory");
        if (isS3(given)) {
            Arguments.require(
                    given.matches("s3://[\\w.-]+(/[^?#]*)?"),
                    "a checkpoint directory in S3 has the form s3://BUCKET/PREFIX. Its credentials and its endpoint come"
                            + " from the AWS_* variables");
            return given.replaceFirst("/+$", "");
        }
        Arguments.require(
                !given.matches("(?s)\\w{2,}://.*"),
                "a checkpoint directory is a path or an s3:// URL, and not " + given.replaceFirst("(?s)//.*", "//"));
        String path = given.matches("(?s)~(/.*)?") ? System.getProperty("user.home") + given.substring(1) : given;
        return path.equals(MEMORY) || path.startsWith("/")
                ? path
                : Path.of(path).toAbsolutePath().normalize().toString();
    }

    /** The root that this process's environment names, if it names one. */
    public static @Nullable String fromEnvironment() {
        String given = System.getenv(VARIABLE);
        return given == null || given.isBlank() ? null : checked(given.strip());
    }

    /** The root of a member with these properties, for a job that names none. */
    public static String ofMember(Function<String, @Nullable String> properties, String otherwise) {
        return checked(Stream.of(properties.apply(PROPERTY), System.getProperty(PROPERTY), fromEnvironment())
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(otherwise));
    }

    /** The root of {@code jetsnake member}, which does not depend on where that is started. */
    public static String lasting(String cluster) {
        String home = System.getenv().getOrDefault("XDG_STATE_HOME", "");
        String user = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
        return of((home.startsWith("/") ? home : user + "/.local/state") + "/jetsnake/checkpoints", cluster);
    }

    /** The folder of the stream with this name. */
    public static String of(String root, String name) {
        return root + "/" + URLEncoder.encode(name, UTF_8).replace("*", "%2A").replaceFirst("^\\.", "%2E");
    }

    /** For a stream's name, or for the location of a copy. */
    public static String find(String root, String nameOrLocation) {
        return isLocation(nameOrLocation) ? nameOrLocation : of(root, nameOrLocation);
    }

    /** Tells a path from the name of a stream, and makes it absolute. */
    public static String checkedReference(String given) {
        return isLocation(given) || given.matches("(?s)(\\.\\.?|~)/.*") ? checked(given) : given;
    }

    /** The names of the streams under a root. */
    public static List<String> namesIn(String root) {
        try (CheckpointFiles files = new CheckpointFiles(root)) {
            return files.list("").stream()
                    .filter(folder -> folder.matches("([\\w.+-]|%\\p{XDigit}{2})+"))
                    .map(folder -> URLDecoder.decode(folder, UTF_8))
                    .sorted()
                    .toList();
        }
    }

    public static boolean isS3(String location) {
        return location.startsWith(S3);
    }

    /** The jars for S3 that lie beside the library's, if there are any. */
    public static List<Path> s3Jars() throws IOException {
        CodeSource source = CheckpointPaths.class.getProtectionDomain().getCodeSource();
        URL library = source == null ? null : source.getLocation();
        try {
            return library == null || !library.getProtocol().equals("file")
                    ? List.of()
                    : Directories.list(Path.of(library.toURI()).resolveSibling("lib/s3"));
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }

    static Store open(String location) {
        if (!isS3(location)) {
            return new LocalStore(Path.of(location));
        }
        try {
            return (Store) s3Store().getConstructor(String.class).newInstance(location);
        } catch (ClassNotFoundException | NoClassDefFoundError e) {
            throw new Failure("checkpoints in " + location + " need Jetsnake's jar for S3 and the AWS SDK, which are in"
                    + " lib/s3. Add them to the job, or to the members' class path (" + e + ")");
        } catch (ReflectiveOperationException | IOException e) {
            throw new Failure("cannot use " + location + ": "
                    + Objects.requireNonNullElse(e.getCause(), e).getMessage());
        }
    }

    private static boolean isLocation(String text) {
        return text.startsWith("/") || isS3(text);
    }

    /** From the job's jars or the class path, or else from beside the library. There, they hide no job's own SDK. */
    private static synchronized Class<?> s3Store() throws ClassNotFoundException, IOException {
        try {
            return Class.forName(S3_STORE, true, Thread.currentThread().getContextClassLoader());
        } catch (ClassNotFoundException e) {
            if (s3Jars == null) {
                List<URL> jars = new ArrayList<>();
                for (Path jar : s3Jars()) {
                    jars.add(jar.toUri().toURL());
                }
                s3Jars = new URLClassLoader(jars.toArray(URL[]::new), CheckpointPaths.class.getClassLoader());
            }
            return Class.forName(S3_STORE, true, s3Jars);
        }
    }
}
