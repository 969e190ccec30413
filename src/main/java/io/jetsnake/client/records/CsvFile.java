package io.jetsnake.client.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.metrics.Metrics;
import io.jetsnake.client.member.BlockingProcessor;
import io.jetsnake.client.member.Surrogates;
import io.jetsnake.internal.codec.Mismatch;
import io.jetsnake.internal.jet.JobMetadata;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** Writes a Python program's rows into a new file, if it gets any. All of a job's files in one folder have the same columns. */
public final class CsvFile extends BlockingProcessor {
    private static final String GUARDED_CELLS = "pythonGuardedCells";

    private final Factory sink;
    private Writer out = Writer.nullWriter();
    private @Nullable TableWriter table;

    /** With no columns, it takes the fields of the first row that any processor gets. */
    public record Factory(
            String directory,
            String prefix,
            String extension,
            List<String> columns,
            char delimiter,
            boolean guardsFormulas)
            implements SupplierEx<Processor> {
        @Override
        public Processor getEx() {
            return new CsvFile(this);
        }
    }

    private CsvFile(Factory sink) {
        this.sink = sink;
    }

    @Override
    protected boolean tryProcess(int ordinal, Object row) throws IOException {
        table = table == null ? newTable(context()) : table;
        try {
            if (Surrogates.hasUnpaired(row)) {
                throw new UnwritableResult("it " + Surrogates.PROBLEM);
            }
            table.write(row);
        } catch (UnwritableResult e) {
            throw new JetException("write_csv failed on the row " + Mismatch.excerpt(row) + ": " + e.getMessage());
        }
        return true;
    }

    /** It closes the file here, because Jet only logs what {@code close} throws. */
    @Override
    public boolean complete() {
        try {
            close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (table != null && table.guardedCells() > 0) {
            Metrics.metric(GUARDED_CELLS).set(table.guardedCells());
        }
        return true;
    }

    @Override
    public void close() throws IOException {
        out.close();
    }

    private TableWriter newTable(Context job) throws IOException {
        String name = String.format(Locale.ROOT, "%s%05d%s", sink.prefix, job.globalProcessorIndex(), sink.extension);
        OutputStream bytes = Files.newOutputStream(
                Files.createDirectories(Path.of(sink.directory)).resolve(name));
        out = new BufferedWriter(
                new OutputStreamWriter(
                        sink.extension.endsWith(".gz") ? new GZIPOutputStream(bytes, 1 << 16) : bytes, UTF_8),
                1 << 16);
        return new TableWriter(
                out,
                sink.delimiter,
                sink.guardsFormulas,
                first -> sink.columns.isEmpty()
                        ? JobMetadata.computeIfAbsent(job, "jetsnake.csv." + sink.directory, () -> first)
                        : sink.columns,
                "List all with columns=, or use write_json");
    }
}
