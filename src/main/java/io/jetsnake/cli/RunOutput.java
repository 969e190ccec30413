package io.jetsnake.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import io.jetsnake.PythonError;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.cli.output.OutputFile;
import io.jetsnake.client.RunFailedException;
import io.jetsnake.client.records.BadInput;
import io.jetsnake.client.records.Format;
import io.jetsnake.client.records.Json;
import io.jetsnake.client.records.Row;
import io.jetsnake.client.records.RowWriter;
import io.jetsnake.client.records.UnwritableResult;
import java.io.IOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Sends each row's outcome to the output or to the file of errors. */
final class RunOutput {
    private final OutputFile output;
    private final RowWriter writer;
    private final @Nullable OutputFile errors;
    private final Progress progress;
    private final PythonServiceConfig config;
    private long badRecords;

    /** One line of the file of errors. Users keep these files, so fields may be added but never changed. */
    record BadRecord(
            long line,
            Object input,
            String error,
            String kind,
            String details,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            String file) {
        BadRecord(Row row, String error, String kind, String details) {
            this(row.line(), row.value(), error, kind, details, row.file());
        }
    }

    RunOutput(
            OutputFile output,
            Format format,
            boolean guardFormulas,
            @Nullable OutputFile errors,
            Progress progress,
            PythonServiceConfig config)
            throws IOException {
        this.output = output;
        this.writer = RowWriter.open(output.writer(), format, guardFormulas);
        this.errors = errors;
        this.progress = progress;
        this.config = config;
    }

    /** The result is null for a row that could not be read, and a {@link PythonError} for one that failed. */
    void accept(Row row, @Nullable Object result) throws IOException {
        if (result instanceof PythonError error) {
            String details = HandlerFailure.withOwnPaths(error.details(), config);
            reject(new BadRecord(row, error.toString(), error.kind().name().toLowerCase(Locale.ROOT), details));
        } else if (result == null) {
            reject(new BadRecord(row, requireNonNull(row.problem()), "unreadable", ""));
        } else {
            try {
                writer.write(result);
            } catch (UnwritableResult e) {
                reject(new BadRecord(row, String.valueOf(e.getMessage()), "invalid_value", ""));
            } catch (JsonProcessingException e) {
                throw new RunFailedException("writing the result of line " + row.line() + ": " + e.getMessage());
            } catch (IOException e) {
                throw explained(e, "writing the result of line " + row.line());
            }
        }
    }

    /** Nothing more comes for the moment. */
    void flush(int rows) {
        try {
            output.writer().flush();
        } catch (IOException e) {
            throw explained(e, "writing the output");
        }
        progress.advance(rows);
    }

    long guardedCells() {
        return writer.guardedCells();
    }

    long badRecords() {
        return badRecords;
    }

    void commit() throws IOException {
        if (errors != null) {
            errors.commit();
        }
        output.commit();
    }

    private void reject(BadRecord record) throws IOException {
        if (errors == null) {
            flush(0);
            throw new BadInput(record.file, record.line, record.error);
        }
        errors.writer()
                .append(Json.MAPPER.writeValueAsString(record))
                .append('\n')
                .flush();
        badRecords++;
    }

    private RuntimeException explained(IOException error, String activity) {
        return output.isPipe()
                ? new OutputClosedException()
                : new RunFailedException(activity + ": " + error.getMessage());
    }
}
