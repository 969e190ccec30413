package io.jetsnake.internal.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jetsnake.internal.Secrets;
import io.jetsnake.internal.Sha256;
import java.security.MessageDigest;
import java.util.List;
import java.util.stream.Stream;

/** Makes an {@link Owner}'s marks fit for a checkpoint, which holds none of a job's settings and no trace of its known secrets. */
public final class HashedMarks {
    /** Enough to tell a few steps apart. */
    private static final int DIGITS = 6;

    /** A longer value is data, and would be slow to search for a login. */
    private static final int MAX_LENGTH = 4096;

    private HashedMarks() {}

    /** The first is the owner's own. Any other that stands for a value is its name, an equals sign and its text. */
    public static List<String> of(List<String> marks) {
        Stream<String> others = marks.stream()
                .skip(1)
                .filter(mark -> mark.length() < MAX_LENGTH)
                .filter(mark -> !Secrets.isSpelledOut(mark.split("=", 2)[0], mark.substring(mark.indexOf('=') + 1)))
                .map(mark -> hashOf(mark.getBytes(UTF_8)).substring(0, DIGITS))
                .sorted();
        return Stream.concat(marks.stream().limit(1), others).toList();
    }

    public static String hashOf(byte[] bytes) {
        MessageDigest digest = Sha256.newDigest();
        digest.update(bytes);
        return Sha256.hex(digest);
    }
}
