package io.jetsnake.internal.checkpoint;

import io.jetsnake.internal.Failure;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One stream's numbered records, each of which is created only if its number is free. An execution takes the directory with a
 * start record, and then writes the next number for each checkpoint. So whoever starts later takes the number that the earlier
 * one needs, and that one can commit no more. Any thread may use it.
 *
 * <p>Pruning frees numbers. It goes from the oldest record on, so an execution whose own start record is still there knows that
 * the number after its last record has never been taken.
 */
public final class CommitLog {
    private static final String FOLDER = "log";

    private final CheckpointFiles files;

    /** Another execution has the directory, or it has been deleted. */
    public static final class Fenced extends Failure {
        Fenced(String location) {
            super("another job, or this one on other members, has taken over the checkpoints in " + location
                    + ", or they were deleted. This job has committed nothing since, and can be cancelled");
        }
    }

    public CommitLog(CheckpointFiles files) {
        this.files = files;
    }

    /** Null if there is none. */
    public @Nullable LogRecord find(long number) {
        ByteBuffer content = number == 0 ? null : files.find(nameOf(number));
        return content == null ? null : LogRecord.read(number, Document.read(content));
    }

    /** Null for an empty log. */
    public @Nullable LogRecord last() {
        while (true) {
            long number = lastNumber();
            LogRecord record = find(number);
            if (record != null || number == lastNumber()) { // Otherwise it was pruned meanwhile.
                return record;
            }
        }
    }

    /** The record that a new job would go on from. A start that has never committed has given nothing up. */
    @Nullable
    LogRecord standing() {
        LogRecord last = last();
        LogRecord earlier = last == null ? null : find(last.replaced());
        return earlier == null ? last : earlier;
    }

    /** The record with the checkpoint of this number, or for 0 with the one that the stream would go on from. */
    public LogRecord holding(long number) {
        LogRecord record = number == 0 ? standing() : find(number);
        Manifest held = record == null ? null : record.checkpoint();
        if (record != null
                && held != null
                && (number == 0 || checkpoints().stream().anyMatch(each -> each.number() == number))) {
            return record;
        }
        List<Long> others = checkpoints().stream().map(Manifest::number).toList();
        throw new Failure("there is no checkpoint " + (number == 0 ? "" : number + " ") + "in " + files.location()
                + (others.isEmpty() ? "" : ". It has the earlier ones " + others));
    }

    /** Those whose records can be read, the oldest first. */
    public List<Manifest> checkpoints() {
        List<LogRecord> records = readable();
        List<Manifest> all = new ArrayList<>();
        for (LogRecord record : records) {
            Manifest held = record.checkpoint();
            boolean isLast = record.number() == records.get(records.size() - 1).number();
            if (held != null && (record.isCommit() || (isLast && held.number() == record.number()))) {
                all.add(held);
            }
        }
        return all;
    }

    /** Throws {@link Fenced} unless the record is the next in the log, for good. It may be given again after another failure. */
    public void commit(LogRecord record) {
        if (!append(record)) {
            throw new Fenced(files.location());
        }
        if (!isStartOf(record)) {
            delete(record.number());
            throw new Fenced(files.location());
        }
    }

    /** Throws {@link Fenced} if another execution has taken the directory from the one with this start record. */
    public void checkHeld(LogRecord start) {
        LogRecord last = last();
        if (last == null || last.execution() != start.execution()) {
            throw new Fenced(files.location());
        }
    }

    /** Returns false if its number is taken. */
    boolean append(LogRecord record) {
        return files.create(nameOf(record.number()), record.write());
    }

    /** Ascending. */
    List<Long> numbers() {
        return files.list(FOLDER).stream()
                .filter(name -> name.matches("\\d{12}"))
                .map(Long::valueOf)
                .sorted(Comparator.naturalOrder())
                .toList();
    }

    /** It is 0 for an empty log. */
    public long lastNumber() {
        return numbers().stream().reduce(0L, Math::max);
    }

    /** Without those that are damaged. */
    List<LogRecord> readable() {
        return numbers().stream()
                .map(this::findReadable)
                .filter(Objects::nonNull)
                .toList();
    }

    @Nullable
    LogRecord findReadable(long number) {
        try {
            return find(number);
        } catch (CheckpointFiles.Damaged e) {
            return null;
        }
    }

    void delete(long number) {
        files.delete(nameOf(number));
    }

    private boolean isStartOf(LogRecord record) {
        LogRecord start = find(record.start());
        return start != null && start.execution() == record.execution();
    }

    private static String nameOf(long number) {
        return String.format(Locale.ROOT, "%s/%012d", FOLDER, number);
    }
}
