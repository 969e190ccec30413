package io.jetsnake.client;

import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Function;

/** Reads Hazelcast's configuration files, and turns a mistake in one into a message. */
public final class ConfigFiles {
    private ConfigFiles() {}

    public static <T> T read(Path file, Function<InputStream, T> xml, Function<InputStream, T> yaml) {
        return explaining(file.toString(), () -> {
            try (InputStream in = Files.newInputStream(file)) {
                return (file.toString().toLowerCase(Locale.ROOT).endsWith(".xml") ? xml : yaml).apply(in);
            }
        });
    }

    public static <T> T explaining(String name, Callable<T> reading) {
        try {
            return reading.call();
        } catch (Exception e) {
            // The YAML parser quotes the line, which may hold a password.
            String reason = Failures.rootOf(e) instanceof CharacterCodingException
                    ? "it is not UTF-8"
                    : Failures.describe(e).replaceAll("(?m)^ {4}.*\\R {4,}\\^$\\R?", "");
            throw new UsageException("cannot use the configuration " + name + ": " + reason.strip());
        }
    }
}
