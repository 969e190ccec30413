package io.jetsnake.cli.options;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.jetsnake.client.UsageException;
import io.jetsnake.client.records.BadInput;
import io.jetsnake.client.records.FileRows;
import io.jetsnake.client.records.Format;
import io.jetsnake.client.records.InputFiles;
import io.jetsnake.client.records.Row;
import io.jetsnake.client.records.RowReader;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the records come from, and how to read them. */
public final class InputOptions {
    private static final int MAX_CHARACTERS = 16 << 20;

    @Option(
            names = "--input",
            paramLabel = "PATH",
            description =
                    "A file, a folder or a pattern in quotes; .gz is unpacked. Default: standard input. For update: samples that have to succeed, none by default.")
    private @Nullable Path file;

    @Option(
            names = "--format",
            paramLabel = "lines|jsonl|json|csv|tsv",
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

    private @Nullable List<Path> files;

    public @Nullable Path file() {
        return file == null || file.toString().equals("-") ? null : file;
    }

    public boolean isGiven() {
        return file != null;
    }

    /** No more than are worth keeping in memory. A bad record, or none at all, is an error. */
    public List<Object> firstRecords(int most) throws IOException {
        List<Object> records = new ArrayList<>();
        try (RowReader reader = rows(bytes -> bytes)) {
            long characters = 0;
            for (Row row = reader.next();
                    row != null && records.size() < most && characters < MAX_CHARACTERS;
                    row = reader.next()) {
                if (row.problem() != null) {
                    throw new BadInput(row.file(), row.line(), row.problem());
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

    public Format format() throws IOException {
        return format != null
                ? format
                : files().stream().findFirst().flatMap(Format::of).orElse(Format.LINES);
    }

    /** None for standard input. They are listed once, so a run does not read what it writes. */
    public List<Path> files() throws IOException {
        Path path = file();
        if (files == null) {
            files = path == null ? List.of() : find(path);
        }
        return files;
    }

    /** It may wait for input. The watcher sees the bytes as they are read. */
    public RowReader rows(UnaryOperator<InputStream> watcher) throws IOException {
        if (delimiter != null && "\"\r\n".indexOf(delimiter) >= 0) {
            throw new UsageException("--delimiter cannot be a quote or a line end");
        }
        Format chosen = format();
        var dialect = new RowReader.Dialect(charset, delimiter, !noQuotes, skipLines);
        if (file() == null) {
            return dialect.open(watcher.apply(System.in), chosen);
        }
        return new FileRows(
                files(),
                !files().equals(List.of(requireNonNull(file()))),
                watcher,
                (each, bytes) -> dialect.open(
                        bytes, format != null ? chosen : Format.of(each).orElse(chosen)));
    }

    private List<Path> find(Path path) throws IOException {
        if (!InputFiles.isPattern(path) && !Files.isReadable(path)) {
            throw new UsageException("cannot read the input " + path + (Files.exists(path) ? "" : ": no such file"));
        }
        List<Path> found = InputFiles.of(path, "*");
        if (found.isEmpty()) {
            throw new UsageException(
                    InputFiles.isPattern(path) ? "no file matches " + path : "the folder " + path + " has no files");
        }
        if (format == null) {
            Format first = Format.of(found.get(0)).orElse(Format.LINES);
            InputFiles.checkAlike(
                    found, each -> Format.of(each).orElse(Format.LINES).isLike(first));
        }
        return found;
    }
}
