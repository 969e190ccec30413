package io.jetsnake;

import io.jetsnake.internal.Arguments;
import io.jetsnake.internal.project.ClassPath;
import io.jetsnake.internal.project.FileLocation;
import io.jetsnake.internal.project.FileSource;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads the locations that a config is given, and checks those that can be checked from here. */
final class Locations {
    private Locations() {}

    static FileLocation directory(String text, String setting) {
        return withoutUrl(existing(text, setting, Files::isDirectory, "a directory"), setting);
    }

    static FileLocation file(String text, String setting) {
        return withoutUrl(existing(text, setting, Files::isRegularFile, "a file"), setting);
    }

    static FileSource importable(String text) {
        String name = lastName(Arguments.text(text, "pythonPath"));
        if (name.matches("(?s).+\\.(py|zip|whl|egg)")) {
            // Only a module's name matters, and another might not suit PYTHONPATH.
            return new FileSource(name.endsWith(".py") ? name : "archive.zip", file(text, "pythonPath"));
        }
        String kinds = "a directory, a .py file or a .zip file";
        return new FileSource(
                "directory", withoutUrl(existing(text, "pythonPath", Files::isDirectory, kinds), "pythonPath"));
    }

    static FileSource added(String name, String uri, @Nullable String sha256) {
        FileLocation location = existing(uri, "uri", Files::exists, "a file or a directory");
        if (sha256 == null) {
            return new FileSource(Arguments.text(name, "name"), location);
        }
        Arguments.require(sha256.matches("\\p{XDigit}{64}"), "sha256 must be 64 hexadecimal digits, but is " + sha256);
        Arguments.require(location.kind() == FileLocation.Kind.HTTP, "A checksum is for an http: or https: URL only");
        return new FileSource(Arguments.text(name, "name"), location, sha256.toLowerCase(Locale.ROOT), null);
    }

    static @Nullable File asFile(FileLocation location) {
        return location.kind() == FileLocation.Kind.PATH ? new File(location.path()) : null;
    }

    /** As the user wrote it: a link may point to a file of any name. */
    static String lastName(String text) {
        return new File(text.replaceFirst("^(classpath|local):", "")).getName();
    }

    private static FileLocation withoutUrl(FileLocation location, String setting) {
        Arguments.require(
                location.kind() != FileLocation.Kind.HTTP, setting + " cannot be a URL; only addFile takes one");
        return location;
    }

    private static FileLocation existing(String text, String setting, Predicate<Path> fits, String expected) {
        String trimmed = Arguments.text(text, setting);
        try (ClassPath resources = new ClassPath()) {
            FileLocation location = FileLocation.parse(trimmed);
            if (location.isUploaded() && !fits.test(location.open(resources))) {
                throw new InvalidPythonServiceConfigException(
                        "Invalid " + setting + ": " + location + " is not " + expected);
            }
            return location;
        } catch (IOException e) {
            throw new InvalidPythonServiceConfigException("Invalid " + setting + " " + trimmed + ": " + e.getMessage());
        }
    }
}
