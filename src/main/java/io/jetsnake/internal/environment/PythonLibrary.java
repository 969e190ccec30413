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
            "_codec/__init__.py",
            "_codec/classes.py",
            "_codec/columns.py",
            "_codec/copies.py",
            "_codec/errors.py",
            "_codec/frames.py",
            "_codec/from_java.py",
            "_codec/keys.py",
            "_codec/map_entries.py",
            "_codec/texts.py",
            "_codec/times.py",
            "_codec/to_java.py",
            "_download.py",
            "_handler/__init__.py",
            "_handler/batches.py",
            "_handler/callbacks.py",
            "_handler/calling.py",
            "_handler/context.py",
            "_handler/contexts.py",
            "_handler/current.py",
            "_handler/hooks.py",
            "_handler/items.py",
            "_handler/metrics.py",
            "_handler/naming.py",
            "_handler/outages.py",
            "_handler/results.py",
            "_handler/state.py",
            "_handler/tables/__init__.py",
            "_handler/tables/calls.py",
            "_handler/tables/for_arrow.py",
            "_handler/tables/for_numpy.py",
            "_handler/tables/for_pandas.py",
            "_handler/tables/for_polars.py",
            "_handler/tables/kinds.py",
            "_handler/tables/layout.py",
            "_handler/tables/stored.py",
            "_handler/tables/whole.py",
            "_handler/weights.py",
            "_launch.py",
            "_legacy.py",
            "_operators/__init__.py",
            "_operators/accumulators.py",
            "_operators/batch.py",
            "_operators/builtins.py",
            "_operators/clock.py",
            "_operators/description.py",
            "_operators/failures.py",
            "_operators/generators.py",
            "_operators/inputs.py",
            "_operators/kafka.py",
            "_operators/keyed.py",
            "_operators/keyed_base.py",
            "_operators/keyed_source.py",
            "_operators/keyed_windows.py",
            "_operators/outputs.py",
            "_operators/parcels.py",
            "_operators/parquet.py",
            "_operators/parquet_writer.py",
            "_operators/records.py",
            "_operators/shuffle.py",
            "_operators/step.py",
            "_operators/steps.py",
            "_operators/strays.py",
            "_operators/text_formats.py",
            "_operators/windows.py",
            "_operators/writers.py",
            "_state/__init__.py",
            "_state/aliases.py",
            "_state/calls.py",
            "_state/engine.py",
            "_state/entries.py",
            "_state/functions.py",
            "_state/harness.py",
            "_state/store.py",
            "_supervisor/__init__.py",
            "_supervisor/facts.py",
            "_supervisor/locks.py",
            "_supervisor/main.py",
            "_supervisor/tree.py",
            "_worker/__init__.py",
            "_worker/encoding.py",
            "_worker/errors.py",
            "_worker/flattening.py",
            "_worker/forking.py",
            "_worker/handler_file.py",
            "_worker/imports.py",
            "_worker/isolating.py",
            "_worker/keyed.py",
            "_worker/leaving.py",
            "_worker/logs.py",
            "_worker/main.py",
            "_worker/memory.py",
            "_worker/parts.py",
            "_worker/profiling.py",
            "_worker/running.py",
            "_worker/sharing.py",
            "_worker/typed.py",
            "_worker/watching.py",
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
