package io.jetsnake.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Values that a job only names, as <code>${env:NAME}</code> or <code>${file:/path}</code>, and that each member reads for itself. */
public final class Secrets {
    public static final String MASK = "****";

    private static final Pattern REFERENCE = Pattern.compile("\\$\\{(env|file):([^}]+)}");
    private static final Pattern SECRET_NAME =
            Pattern.compile("(?i).*(password|passwd|secret|token|credentials?|(api|access|private|keystore)[._]?key)");
    private static final Pattern LOOSE_NAME = Pattern.compile("(?i).*(secret[._]?key|[._](pass|pwd))");
    private static final Pattern LOGIN =
            Pattern.compile("(?i)://[^/\\s]*:[^/\\s]+@|(password|pwd|secret|token|key|sig)=[^&;\\s]");

    /** Masking a shorter text would garble the output and protect nothing. */
    private static final int MIN_LENGTH = 4;

    private static final long MAX_FILE_BYTES = 64 << 10;

    private Secrets() {}

    /**
     * Returns the text with the values in place of its references, or throws a {@link Failure}.
     *
     * @param name of the property or the variable that has this text
     * @param found gets each value, and the whole text if its name is that of a secret
     */
    public static String resolve(String name, String text, Map<String, String> environment, Consumer<String> found) {
        String resolved = REFERENCE.matcher(text).replaceAll(reference -> {
            String source = reference.group(2);
            String value = reference.group(1).equals("env") ? environment.get(source) : read(name, source);
            if (value == null) {
                throw new PermanentFailure(name + " needs the environment variable " + source
                        + ", which this member lacks." + " Set it where the member is started");
            }
            found.accept(value);
            return Matcher.quoteReplacement(value);
        });
        if (isSecret(name)) {
            found.accept(resolved);
        }
        return resolved;
    }

    public static boolean isSecret(String name) {
        return SECRET_NAME.matcher(name).matches();
    }

    /** Whether a text holds a secret itself, going by its name or by a login in it, and does not only refer to one. */
    public static boolean isSpelledOut(String name, String text) {
        String own = REFERENCE.matcher(text).replaceAll("");
        return (isSecret(name) || LOOSE_NAME.matcher(name).matches())
                ? !own.isBlank()
                : LOGIN.matcher(own).find();
    }

    /** Those that are long enough, in the order in which to mask them. Output comes in lines, so each line counts too. */
    public static List<String> worthMasking(Collection<String> secrets) {
        return secrets.stream()
                .flatMap(String::lines)
                .filter(text -> text.length() >= MIN_LENGTH)
                .flatMap(Secrets::withEscapedForms)
                .distinct()
                .sorted(Comparator.comparing(String::length).reversed())
                .toList();
    }

    public static String mask(String text, List<String> secrets) {
        return secrets.stream().reduce(text, (masked, secret) -> masked.replace(secret, MASK));
    }

    /** As Python's {@code repr} and JSON write it. */
    private static Stream<String> withEscapedForms(String secret) {
        String escaped = secret.replace("\\", "\\\\").replace("\t", "\\t");
        return Stream.of(secret, escaped, escaped.replace("\"", "\\\""), escaped.replace("'", "\\'"));
    }

    /** Without the line end that editors add. */
    private static String read(String name, String path) {
        try {
            Path file = Path.of(path);
            if (Files.exists(file) && (!Files.isRegularFile(file) || Files.size(file) > MAX_FILE_BYTES)) {
                throw new IOException("it is no file of up to " + MAX_FILE_BYTES + " bytes");
            }
            return TextFiles.read(file).replaceFirst("[\\r\\n]+\\z", "");
        } catch (IOException | InvalidPathException e) {
            throw new PermanentFailure(name + " needs the file " + path + ", which this member cannot read: " + e);
        }
    }
}
