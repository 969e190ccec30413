package io.jetsnake.internal.checkpoint;

import io.jetsnake.internal.codec.Pickles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One record of a stream's log. The last one tells all that the next execution needs.
 *
 * @param start the number of the record with which this one's execution has taken the directory. In any other record, that
 *     execution commits a checkpoint.
 * @param earlierJobs those that have had the directory, the latest first
 * @param lineage names the {@link Notes}. A fresh start begins a new one, and so does a copy.
 * @param origin the id of the checkpoint that the stream was last told to start from, or nothing
 * @param replaced for a fresh start or one from another checkpoint, the number of the record that still counts if this job
 *     never commits. Otherwise 0.
 * @param intervalMillis between the job's checkpoints
 * @param checkpoint the one that it commits, or that its execution starts from
 */
public record LogRecord(
        long number,
        long start,
        long job,
        long execution,
        List<Long> earlierJobs,
        String lineage,
        String origin,
        long replaced,
        long intervalMillis,
        @Nullable Manifest checkpoint) {

    static LogRecord read(long number, Document stored) {
        return new LogRecord(
                number,
                stored.number("start"),
                stored.number("job"),
                stored.number("execution"),
                stored.list("earlier_jobs", Long.class),
                stored.text("lineage"),
                stored.text("origin"),
                stored.number("replaced"),
                stored.number("interval"),
                stored.fields().containsKey("checkpoint") ? Manifest.read(stored.document("checkpoint")) : null);
    }

    byte[] write() {
        Map<String, Object> stored = new HashMap<>(Map.of(
                "start",
                start,
                "job",
                job,
                "execution",
                execution,
                "earlier_jobs",
                earlierJobs,
                "lineage",
                lineage,
                "origin",
                origin,
                "replaced",
                replaced,
                "interval",
                intervalMillis));
        if (checkpoint != null) {
            stored.put("checkpoint", checkpoint.stored());
        }
        return Pickles.of(stored);
    }

    /** A later record of the same execution. */
    public LogRecord committing(Manifest next) {
        return new LogRecord(
                next.number(), start, job, execution, earlierJobs, lineage, origin, 0, intervalMillis, next);
    }

    boolean isCommit() {
        return number != start;
    }
}
