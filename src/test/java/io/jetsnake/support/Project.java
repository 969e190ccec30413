package io.jetsnake.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jetsnake.PythonServiceConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/**
 * A Python project in a test's temporary directory. In its files, {@code $OUT} stands for a directory outside the
 * project, where Python and scripts leave evidence for the test.
 */
public final class Project {
    public static final String ECHO = "def transform_list(items):\n    return ['echo-' + item for item in items]\n";

    private final Path root;
    private final Path out;

    public Project(Path temporary) {
        try {
            root = Files.createTempDirectory(temporary, "project").toRealPath();
            out = Files.createTempDirectory(temporary, "out").toRealPath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Path root() {
        return root;
    }

    public Path out() {
        return out;
    }

    public Project file(String name, String text) {
        return file(name, text.replace("$OUT", out.toString()).getBytes(UTF_8));
    }

    public Project file(String name, byte[] content) {
        try {
            Files.createDirectories(root.resolve(name).getParent());
            Files.write(root.resolve(name), content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    /** Writes {@code handler.py}, and returns a config for it. */
    public PythonServiceConfig handler(String source) {
        return file("handler.py", source).module("handler");
    }

    /** A handler that returns the expression for each {@code item}, with {@code os} and {@code sys} imported. */
    public PythonServiceConfig each(String expression) {
        return handler(
                "import os, sys\ndef transform_list(items):\n    return [" + expression + " for item in items]\n");
    }

    public PythonServiceConfig module(String name) {
        return new PythonServiceConfig().setBaseDir(root.toString()).setHandlerModule(name);
    }

    /** The lines of a file in {@code $OUT}; none if it does not exist. */
    public List<String> evidence(String name) {
        try {
            return Files.exists(out.resolve(name)) ? Files.readAllLines(out.resolve(name)) : List.of();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public List<String> awaitEvidence(String name, int lines) {
        return Waiting.await().until(() -> evidence(name), found -> found.size() >= lines);
    }

    /** Creates a file in {@code $OUT}, for Python or a script that waits for it. */
    public void signal(String name) {
        try {
            Files.writeString(out.resolve(name), "", StandardOpenOption.CREATE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
