package io.jetsnake.client.records;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.jet.pipeline.BatchSource;
import com.hazelcast.jet.pipeline.Sources;
import io.jetsnake.client.member.BlockingProcessor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads files on a member, and emits their rows in chunks for {@code inputs.py}: lists of the file, the chunk's number, the
 * rows' lines, their values, pairs of an index and the problem of a row that cannot be read, whether the values are JSON's
 * text, and the columns that the file's folders stand for. Workers read Parquet themselves, so there a row is a file and those
 * columns.
 */
public final class FileChunks extends BlockingProcessor {
    public static final String PARQUET = "PARQUET";

    /** A chunk is at most this fraction of what came before it, so that a short input reaches all workers. */
    private static final int SHARE = 64;

    private final Factory source;
    private final Deque<Path> parquetFiles = new ArrayDeque<>();
    private @Nullable FolderColumns folders;
    private @Nullable FileRows rows;
    private @Nullable Row held;
    private @Nullable Object refused;
    private long chunks;
    private long rowsRead;

    /**
     * What to read.
     *
     * @param format {@link #PARQUET}, or a {@link Format}'s name
     * @param delimiter empty for the header's
     * @param everyMember whether each member has files of its own; if not, one member reads them
     * @param hasFolderColumns false in a job of release 0.1.0, where only Parquet has those, and as text
     */
    public record Factory(
            String path,
            String glob,
            String format,
            String encoding,
            String delimiter,
            boolean quoted,
            int skipLines,
            boolean everyMember,
            int maxRows,
            int maxBytes,
            boolean hasFolderColumns)
            implements SupplierEx<Processor> {
        public BatchSource<Object> asSource() {
            if (!encoding.matches("\\w[\\w.:+-]*") || !Charset.isSupported(encoding)) {
                throw new IllegalArgumentException("Java knows no encoding '" + encoding + "'");
            }
            return Sources.batchFromProcessor(
                    "files",
                    everyMember
                            ? ProcessorMetaSupplier.of(1, this)
                            : ProcessorMetaSupplier.forceTotalParallelismOne(ProcessorSupplier.of(this)));
        }

        @Override
        public Processor getEx() {
            return new FileChunks(this);
        }
    }

    private FileChunks(Factory source) {
        this.source = source;
    }

    @Override
    protected void open(Context context) {
        try {
            List<Path> files = find();
            folders = new FolderColumns(
                    InputFiles.rootOf(Path.of(source.path)),
                    files,
                    source.hasFolderColumns && !source.format.equals(Format.CSV.name()));
            if (source.format.equals(PARQUET)) {
                parquetFiles.addAll(DeltaLog.committed(files));
            } else {
                rows = new FileRows(files, true, bytes -> bytes, this::reader);
            }
        } catch (IOException e) {
            throw explained(e);
        }
    }

    @Override
    public boolean complete() {
        if (refused == null && queued().isFull()) {
            return false;
        }
        try {
            Object chunk = refused == null ? nextChunk() : refused;
            refused = chunk == null || tryEmit(chunk) ? null : chunk;
            return chunk == null;
        } catch (IOException e) {
            throw explained(e);
        }
    }

    @Override
    public void close() throws IOException {
        if (rows != null) {
            rows.close();
        }
    }

    private List<Path> find() throws IOException {
        Path path = Path.of(source.path);
        List<Path> files = InputFiles.of(path, source.glob);
        boolean isChosen = InputFiles.isPattern(path) || !source.glob.equals("*");
        if (files.isEmpty() && isChosen && !source.everyMember) {
            throw new JetException(
                    InputFiles.isPattern(path)
                            ? "no file matches " + path
                            : "no file in " + path + " matches " + source.glob);
        }
        if (!isChosen && !source.format.equals(Format.LINES.name())) {
            InputFiles.checkAlike(
                    files,
                    file -> source.format.equals(PARQUET)
                            ? Format.foreign(file).equals(Optional.of("Parquet"))
                            : Format.of(file)
                                    .filter(Format.valueOf(source.format)::isLike)
                                    .isPresent());
        }
        return files;
    }

    private RowReader reader(Path file, InputStream bytes) throws IOException {
        Format asked = Format.valueOf(source.format);
        Character delimiter = source.delimiter.isEmpty() ? null : source.delimiter.charAt(0);
        return new RowReader.Dialect(Charset.forName(source.encoding), delimiter, source.quoted, source.skipLines)
                .open(bytes, Format.of(file).filter(asked::isLike).orElse(asked));
    }

    private @Nullable Object nextChunk() throws IOException {
        Row row = held == null ? nextRow() : held;
        if (row == null) {
            return null;
        }
        String file = requireNonNull(row.file());
        List<Object> values = new ArrayList<>();
        List<Object> problems = new ArrayList<>();
        long[] lines = new long[(int) Math.max(1, Math.min(source.maxRows, rowsRead / SHARE))];
        long bytes = 0;
        for (;
                row != null
                        && file.equals(row.file())
                        && values.size() < lines.length
                        && (values.isEmpty() || bytes + row.size() <= source.maxBytes);
                row = nextRow()) {
            if (row.problem() != null) {
                problems.add(Arrays.asList(values.size(), row.problem()));
            }
            lines[values.size()] = row.line();
            values.add(row.value() instanceof HazelcastJsonValue json ? json.getValue() : row.value());
            bytes += row.size();
        }
        held = row;
        rowsRead += values.size();
        queued().add(1, bytes);
        Map<String, @Nullable Object> columns = new LinkedHashMap<>();
        if (source.hasFolderColumns && rows != null) {
            boolean isTable = source.format.equals(Format.CSV.name());
            requireNonNull(folders)
                    .of(Path.of(file))
                    .forEach((name, cell) -> columns.put(name, cell == null && isTable ? "" : cell));
        }
        boolean isJson = rows != null && Format.valueOf(source.format).isLike(Format.JSON);
        return Arrays.asList(file, chunks++, Arrays.copyOf(lines, values.size()), values, problems, isJson, columns);
    }

    private @Nullable Row nextRow() throws IOException {
        if (rows != null) {
            return rows.next();
        }
        Path file = parquetFiles.poll();
        return file == null
                ? null
                : new Row(
                        0,
                        Arrays.asList(file.toString(), requireNonNull(folders).of(file)),
                        0,
                        null,
                        file.toString());
    }

    private static JetException explained(IOException error) {
        return new JetException(
                error instanceof NoSuchFileException
                        ? error.getMessage() + " does not exist on the member that reads it"
                        : error instanceof BadInput ? error.getMessage() : "cannot read the input: " + error);
    }
}
