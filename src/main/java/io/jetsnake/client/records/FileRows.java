package io.jetsnake.client.records;

import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** Reads files one after another. Each has its own header and byte order mark. */
public final class FileRows implements RowReader {
    /** Reads one file's records. */
    public interface Opener {
        RowReader open(Path file, InputStream bytes) throws IOException;
    }

    private final Deque<Path> files;
    private final boolean namesFiles;
    private final UnaryOperator<InputStream> watcher;
    private final Opener opener;
    private @Nullable InputStream bytes;
    private @Nullable RowReader rows;

    /** @param watcher sees each file's bytes as they are on the disk */
    public FileRows(List<Path> files, boolean namesFiles, UnaryOperator<InputStream> watcher, Opener opener) {
        this.files = new ArrayDeque<>(files);
        this.namesFiles = namesFiles;
        this.watcher = watcher;
        this.opener = opener;
    }

    @Override
    public @Nullable Row next() throws IOException {
        for (Path file; (file = files.peek()) != null; files.remove()) {
            try {
                rows = rows == null ? open(file) : rows;
                Row row = rows.next();
                if (row != null) {
                    return namesFiles
                            ? new Row(row.line(), row.value(), row.size(), row.problem(), file.toString())
                            : row;
                }
            } catch (BadInput e) {
                throw namesFiles ? e.in(file) : e;
            } catch (ZipException | EOFException e) {
                throw new BadInput(
                        file.toString(),
                        0,
                        "it is not a whole gzip file (" + Objects.requireNonNullElse(e.getMessage(), "it is empty")
                                + ")");
            }
            close();
        }
        return null;
    }

    @Override
    public void close() throws IOException {
        if (bytes != null) {
            bytes.close();
        }
        bytes = null;
        rows = null;
    }

    private RowReader open(Path file) throws IOException {
        Optional<String> foreign = Format.foreign(file);
        if (foreign.isPresent()) {
            throw new BadInput(
                    0,
                    "it is a file of " + foreign.get() + ", and not text. "
                            + (foreign.get().equals("Parquet")
                                    ? "A Python program reads it with read_parquet"
                                    : "Convert it to CSV or JSON, plain or with gzip"));
        }
        bytes = watcher.apply(new FileInputStream(file.toFile()));
        bytes = Format.isGzip(file) ? new GZIPInputStream(bytes, 1 << 16) : bytes;
        return opener.open(file, bytes);
    }
}
