package io.jetsnake.cli.records;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The formats of input and output. */
public enum Format {
    LINES,
    JSONL,
    CSV,
    TSV;

    /** By the file's extension. */
    public static Optional<Format> of(@Nullable Path file) {
        String name = String.valueOf(file).toLowerCase(Locale.ROOT);
        return Optional.ofNullable(
                switch (name.substring(name.lastIndexOf('.') + 1)) {
                    case "jsonl", "ndjson", "json" -> JSONL;
                    case "csv" -> CSV;
                    case "tsv", "tab" -> TSV;
                    case "txt" -> LINES;
                    default -> null;
                });
    }

    char delimiter() {
        return this == TSV ? '\t' : ',';
    }
}
