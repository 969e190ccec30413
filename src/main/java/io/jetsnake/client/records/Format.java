package io.jetsnake.client.records;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The formats of input and output. */
public enum Format {
    LINES,
    JSONL,
    /** An array of records, or values one after another. It is written as JSON Lines. */
    JSON,
    CSV,
    TSV;

    private static final Map<String, String> FOREIGN = Map.of(
            "parquet",
            "Parquet",
            "xlsx",
            "Excel",
            "xls",
            "Excel",
            "avro",
            "Avro",
            "orc",
            "ORC",
            "arrow",
            "Arrow",
            "zip",
            "zip",
            "zst",
            "Zstandard",
            "bz2",
            "bzip2",
            "xz",
            "xz");

    /** By the file's extension, before any {@code .gz}. */
    public static Optional<Format> of(@Nullable Path file) {
        return Optional.ofNullable(
                switch (extensionOf(file)) {
                    case "jsonl", "ndjson" -> JSONL;
                    case "json" -> JSON;
                    case "csv" -> CSV;
                    case "tsv", "tab" -> TSV;
                    case "txt" -> LINES;
                    default -> null;
                });
    }

    /** The name of the file's format, if its extension shows one that is not text. */
    public static Optional<String> foreign(@Nullable Path file) {
        return Optional.ofNullable(FOREIGN.get(extensionOf(file)));
    }

    public static boolean isGzip(@Nullable Path file) {
        return String.valueOf(file).toLowerCase(Locale.ROOT).endsWith(".gz");
    }

    public char delimiter() {
        return this == TSV ? '\t' : ',';
    }

    /** Whether a handler gets the same kind of record from both. */
    public boolean isLike(Format other) {
        return family() == other.family();
    }

    private Format family() {
        return this == TSV ? CSV : this == JSON ? JSONL : this;
    }

    private static String extensionOf(@Nullable Path file) {
        String name = String.valueOf(file).toLowerCase(Locale.ROOT).replaceFirst("\\.gz$", "");
        return name.substring(name.lastIndexOf('.') + 1);
    }
}
