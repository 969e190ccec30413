package io.jetsnake.client;

import com.hazelcast.client.HazelcastClientNotActiveException;
import com.hazelcast.client.HazelcastClientOfflineException;
import com.hazelcast.core.MemberLeftException;
import com.hazelcast.jet.core.JobNotFoundException;
import com.hazelcast.jet.core.TopologyChangedException;
import com.hazelcast.spi.exception.TargetDisconnectedException;
import io.jetsnake.internal.LibraryVersion;
import io.jetsnake.internal.codec.Mismatch;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;

/** Finds what lies at the bottom of Hazelcast's wrappers. */
public final class Failures {
    private Failures() {}

    public static Throwable rootOf(Throwable error) {
        return error.getCause() == null ? error : rootOf(error.getCause());
    }

    /** Whether a connection that once worked has no member left. */
    public static boolean isClusterLost(Throwable error) {
        return hasCause(error, HazelcastClientOfflineException.class, HazelcastClientNotActiveException.class);
    }

    /** For a person. */
    public static String describe(Throwable error) {
        Throwable cause = rootOf(error);
        if (cause instanceof NoSuchFileException || cause instanceof AccessDeniedException) {
            return cause.getMessage()
                    + (cause instanceof NoSuchFileException ? ": no such file or directory" : ": permission denied");
        }
        if (cause instanceof CancellationException) {
            return "the job was cancelled";
        }
        if (cause instanceof OutOfMemoryError) {
            return "a JVM ran out of memory (" + cause.getMessage()
                    + "). Use smaller items, or give it more with -Xmx, in JAVA_OPTS if it is ours";
        }
        if (Mismatch.isAboutAPickle(cause)) {
            return "a value in the cluster cannot be read: " + Mismatch.PICKLED + " (" + cause.getMessage() + ")";
        }
        if (cause instanceof JobNotFoundException) {
            return "the cluster no longer knows the job. Jobs end when all members stop (" + cause.getMessage() + ")";
        }
        if (isClusterLost(error)) {
            return "the connection to the cluster is lost. Run it again once a member is back";
        }
        String reason = cause.getMessage() == null ? cause.toString() : cause.getMessage();
        if (reason.contains("a later Jetsnake than the one on this class path")) { // Every release has these words.
            return "the members have an earlier Jetsnake on their class path than this client's "
                    + LibraryVersion.CURRENT + ". Upgrade the members first, or submit the job with their version";
        }
        return hasCause(
                        error,
                        TargetDisconnectedException.class,
                        TopologyChangedException.class,
                        MemberLeftException.class)
                ? "a member shut down, died or lost its connection, so run it again (" + reason + ")"
                : reason;
    }

    /** For {@code errors.py} to make an exception of: the kind of the failure, a line break, and its message. */
    public static String forPython(Throwable error) {
        boolean usage = error instanceof IllegalArgumentException || error instanceof UsageException;
        boolean unreachable = error instanceof UnreachableException || isClusterLost(error);
        return (usage ? "usage" : unreachable ? "unreachable" : "failure") + "\n" + describe(error);
    }

    /** For a failure that Jet has kept as the text of a stack trace. Java's frames would tell a user nothing. */
    static String withoutJavaFrames(String report) {
        return report.replaceAll("(?m)^\\t(at |\\.\\.\\. ).*\\R?", "")
                .replaceFirst("(?s)^.*\\nCaused by: (?=([a-z]\\w*\\.)+[A-Z])", "")
                .replaceAll("com\\.hazelcast\\.jet\\.JetException: |Execution failure:\\s", "")
                .strip();
    }

    private static boolean hasCause(Throwable error, Class<?>... types) {
        return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                .anyMatch(each -> Stream.of(types).anyMatch(type -> type.isInstance(each)));
    }
}
