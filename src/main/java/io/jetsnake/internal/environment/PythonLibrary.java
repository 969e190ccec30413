package io.jetsnake.internal.environment;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Our own Python package, which travels in the jar, but for the part that drives pipelines. */
final class PythonLibrary {
    /** Named one by one, because the resources of a job jar cannot be listed. */
    static final List<String> FILES = List.of(
            "__init__.py",
            "_batches.py",
            "_classes.py",
            "_columns.py",
            "_context.py",
            "_copies.py",
            "_download.py",
            "_frames.py",
            "_from_java.py",
            "_hooks.py",
            "_items.py",
            "_keys.py",
            "_launch.py",
            "_map_entries.py",
            "_metrics.py",
            "_outages.py",
            "_parcels.py",
            "_step.py",
            "_steps.py",
            "_supervisor/__init__.py",
            "_supervisor/facts.py",
            "_supervisor/locks.py",
            "_supervisor/main.py",
            "_supervisor/tree.py",
            "_tables/__init__.py",
            "_tables/calls.py",
            "_tables/for_arrow.py",
            "_tables/for_numpy.py",
            "_tables/for_pandas.py",
            "_tables/for_polars.py",
            "_tables/kinds.py",
            "_tables/layout.py",
            "_tables/whole.py",
            "_times.py",
            "_to_java.py",
            "_weights.py",
            "_worker/__init__.py",
            "_worker/answering.py",
            "_worker/callbacks.py",
            "_worker/contexts.py",
            "_worker/encoding.py",
            "_worker/errors.py",
            "_worker/flattening.py",
            "_worker/forking.py",
            "_worker/handler_file.py",
            "_worker/handlers.py",
            "_worker/imports.py",
            "_worker/leaving.py",
            "_worker/logs.py",
            "_worker/main.py",
            "_worker/memory.py",
            "_worker/profiling.py",
            "_worker/results.py",
            "_worker/sharing.py",
            "_worker/typed.py",
            "testing.py");

    private PythonLibrary() {}

    static void install(Path directory) throws IOException {
        Path root = directory.resolve("jetsnake");
        for (String name : FILES) {
            String resource = "/io/jetsnake/internal/python/jetsnake/" + name;
            try (InputStream source = PythonLibrary.class.getResourceAsStream(resource)) {
                if (source == null) {
                    throw new FileNotFoundException(resource + " is missing. Ship the whole of jetsnake.jar");
                }
                Path file = root.resolve(name);
                Files.createDirectories(file.getParent());
                Files.copy(source, file);
            }
        }
    }
}
