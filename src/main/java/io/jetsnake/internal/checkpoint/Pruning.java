package io.jetsnake.internal.checkpoint;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Failure;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Deletes checkpoints, and the files that none needs. */
public final class Pruning {
    /** The latest, and two to go back to if that is damaged. */
    private static final int KEPT = 3;

    /** A job that has taken no checkpoint for so many of its intervals, and for a minute, counts as dead. */
    private static final int MISSED_INTERVALS = 3;

    private Pruning() {}

    /**
     * For the execution that has the directory, after an attempt at a checkpoint. It is safe for one that has lost it too, since
     * it spares all that is later than its own.
     *
     * @param own its last record
     */
    public static void after(CheckpointFiles files, LogRecord own, long attempt) {
        CommitLog log = new CommitLog(files);
        List<LogRecord> records = log.readable();
        List<LogRecord> commits = records.stream()
                .filter(record -> record.isCommit() && record.number() <= own.number())
                .toList();
        long oldest = commits.size() < KEPT || !own.isCommit()
                ? 0
                : commits.get(commits.size() - KEPT).number();
        for (long number : log.numbers()) {
            if (number < oldest && number != own.start()) {
                log.delete(number);
            }
        }
        List<LogRecord> kept = records.stream()
                .filter(record -> record.number() >= (record.isCommit() ? oldest : own.number()))
                .toList();
        deleteUnused(files, kept, parts -> {
            long start = Long.parseLong(parts[0]);
            return start < own.start() || (start == own.start() && Long.parseLong(parts[1]) <= attempt);
        });
        Notes.deleteIf(
                files,
                (lineage, start) -> start < own.start()
                        && (lineage.equals(own.lineage())
                                || kept.stream()
                                        .noneMatch(each -> each.lineage().equals(lineage))));
    }

    /** Deletes one checkpoint that the stream would not go on from. */
    public static void deleteEarlier(CheckpointFiles files, long number) {
        CommitLog log = new CommitLog(files);
        Manifest unwanted = requireNonNull(log.holding(number).checkpoint());
        Manifest needed = requireNonNull(log.standing()).checkpoint();
        if (needed != null && needed.number() == number) {
            throw new Failure("the stream would go on from the checkpoint " + number + " in " + files.location()
                    + ". Delete all of its checkpoints, or start it from another first");
        }
        log.delete(number);
        Set<String> own = unwanted.files().collect(Collectors.toSet());
        deleteUnused(
                files,
                log.readable().stream().filter(LogRecord::isCommit).toList(),
                parts -> own.contains(Segments.FOLDER + "/" + String.join("-", parts)));
    }

    /** Deletes all of a stream's checkpoints. Unless it is forced, it refuses those that a job seems to be using. */
    public static void deleteAll(CheckpointFiles files, boolean isForced) {
        CommitLog log = new CommitLog(files);
        List<LogRecord> records = log.readable();
        if (log.numbers().isEmpty()) {
            throw new Failure("there is no checkpoint in " + files.location());
        }
        if (!isForced && !records.isEmpty() && isInUse(files, records.get(records.size() - 1))) {
            throw new Failure("a job seems to be using the checkpoints in " + files.location()
                    + ". Stop it first, or say --force");
        }
        log.numbers().forEach(log::delete);
        deleteUnused(files, List.of(), parts -> true);
        Notes.deleteIf(files, (lineage, start) -> true);
        List.of("log", "notes", Segments.FOLDER, "").forEach(files::delete);
    }

    private static boolean isInUse(CheckpointFiles files, LogRecord last) {
        Manifest checkpoint = last.checkpoint();
        long patience = Math.max(60_000, MISSED_INTERVALS * last.intervalMillis());
        boolean isRecent = !last.isCommit()
                || System.currentTimeMillis()
                                - requireNonNull(checkpoint).time().toEpochMilli()
                        < patience;
        return last.job() != 0
                && isRecent
                && !Long.valueOf(last.start())
                        .equals(Notes.read(files, last.lineage()).get(Notes.CLOSED));
    }

    /** The test gets the parts of a file's name. */
    private static void deleteUnused(CheckpointFiles files, List<LogRecord> kept, Predicate<String[]> mayGo) {
        Set<String> used = kept.stream()
                .filter(record -> record.checkpoint() != null)
                .flatMap(record -> requireNonNull(record.checkpoint()).files())
                .collect(Collectors.toSet());
        for (String name : files.list(Segments.FOLDER)) {
            String file = Segments.FOLDER + "/" + name;
            if (name.matches("\\d{1,18}-\\d{1,18}-.+") && !used.contains(file) && mayGo.test(name.split("-", -1))) {
                files.delete(file);
            }
        }
    }
}
