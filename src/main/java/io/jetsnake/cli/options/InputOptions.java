package io.jetsnake.cli.options;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jetsnake.cli.records.BadInput;
import io.jetsnake.cli.records.Format;
import io.jetsnake.cli.records.Row;
import io.jetsnake.cli.records.RowReader;
import io.jetsnake.client.UsageException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the records come from, and how to read them. */
public final class InputOptions {
    private static final int MAX_CHARACTERS = 16 << 20;

    @Option(
            names = "--input",
            paramLabel = "FILE",
            description = "Default: standard input. For update: samples that have to succeed, none by default.")
    private @Nullable Path file;

    @Option(
            names = "--format",
            paramLabel = "lines|jsonl|csv|tsv",
            description = "Default: by the input's extension, or lines.")
    private @Nullable Format format;

    @Option(
            names = "--encoding",
            paramLabel = "CHARSET",
            description = "Of the input. Default: UTF-8, or what a byte order mark says.")
    private Charset charset = UTF_8;

    @Option(
            names = "--delimiter",
            paramLabel = "CHAR",
            description = "Of an input table. Default: what its header uses.")
    private @Nullable Character delimiter;

    @Option(names = "--no-quotes", description = "Quotes in the input table are plain text, as in many TSV files.")
    private boolean noQuotes;

    @Option(names = "--skip-lines", paramLabel = "N", description = "Lines to pass over first, such as a title.")
    private int skipLines;

    public @Nullable Path file() {
        return file == null || file.toString().equals("-") ? null : file;
    }

    public boolean isGiven() {
        return file != null;
    }

    /** No more than are worth keeping in memory. A bad record, or none at all, is an error. */
    public List<Object> firstRecords(int most) throws IOException {
        List<Object> records = new ArrayList<>();
        try (InputStream in = open()) {
            RowReader reader = rows(in);
            long characters = 0;
            for (Row row = reader.next();
                    row != null && records.size() < most && characters < MAX_CHARACTERS;
                    row = reader.next()) {
                if (row.problem() != null) {
                    throw new BadInput(row.line(), row.problem());
                }
                records.add(row.value());
                characters += row.size();
            }
        }
        if (records.isEmpty()) {
            throw new UsageException("the input has no records. Give typical ones with --input");
        }
        return records;
    }

    public Format format() {
        return format != null ? format : Format.of(file).orElse(Format.LINES);
    }

    public InputStream open() throws IOException {
        Path path = file();
        if (path != null && Files.isDirectory(path)) {
            throw new UsageException(path + " is a directory; --input takes a file");
        }
        if (path != null && !Files.isReadable(path)) {
            throw new UsageException("cannot read the input " + path + (Files.exists(path) ? "" : ": no such file"));
        }
        return path == null ? System.in : new FileInputStream(path.toFile());
    }

    public RowReader rows(InputStream in) throws IOException {
        if (delimiter != null && "\"\r\n".indexOf(delimiter) >= 0) {
            throw new UsageException("--delimiter cannot be a quote or a line end");
        }
        return RowReader.open(in, format(), charset, delimiter, !noQuotes, skipLines);
    }
}
