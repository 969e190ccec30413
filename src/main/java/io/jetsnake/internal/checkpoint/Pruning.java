package io.jetsnake.internal.checkpoint;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Failure;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Deletes checkpoints, and the files that none needs. */
public final class Pruning {
    /** The latest, and two to go back to if that is damaged. */
    private static final int KEPT = 3;

    /** A job that has taken no checkpoint for so many of its intervals, and for a minute, counts as dead. */
    private static final int MISSED_INTERVALS = 3;

    private Pruning() {}

    /**
     * For an execution after an attempt at a checkpoint. It does nothing once another has taken the directory, since that one's
     * checkpoints share files with these.
     *
     * @param own its last record
     * @param unfinished prefixes of files that are being written for a later checkpoint
     * @return the files of its own checkpoint that are gone
     */
    public static List<String> after(CheckpointFiles files, LogRecord own, long attempt, List<String> unfinished) {
        CommitLog log = new CommitLog(files);
        List<LogRecord> records = log.readable();
        if (records.isEmpty() || records.get(records.size() - 1).number() != own.number()) {
            return List.of();
        }
        List<LogRecord> commits = records.stream().filter(LogRecord::isCommit).toList();
        long oldest = commits.size() < KEPT || !own.isCommit()
                ? 0
                : commits.get(commits.size() - KEPT).number();
        for (long number : log.numbers()) {
            if (number < oldest && number != own.start()) {
                log.delete(number);
            }
        }
        List<LogRecord> kept = records.stream()
                .filter(record -> record.number() >= (record.isCommit() ? oldest : own.number())
                        || record.number() == own.replaced())
                .toList();
        Set<String> present = dataIn(files);
        if (log.lastNumber() != own.number()) {
            return List.of();
        }
        deleteUnused(
                files,
                present,
                kept,
                file -> isNoLaterThan(file, own.start(), attempt)
                        && unfinished.stream().noneMatch(file::startsWith));
        Notes.deleteIf(
                files,
                (lineage, start) -> start < own.start()
                        && (lineage.equals(own.lineage())
                                || kept.stream()
                                        .noneMatch(each -> each.lineage().equals(lineage))));
        // A network file system's listing may lack what another member has just written.
        return filesOf(own)
                .filter(file -> !present.contains(file) && files.find(file) == null)
                .toList();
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
        List<LogRecord> records = log.readable();
        // A job that has started from it and has yet to commit shares its files.
        List<LogRecord> kept = records.stream()
                .filter(record -> record.isCommit() || record.equals(records.get(records.size() - 1)))
                .toList();
        deleteUnused(files, dataIn(files), kept, own::contains);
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
        deleteUnused(files, dataIn(files), List.of(), file -> true);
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

    /** Without those that are not named as ours are. */
    private static Set<String> dataIn(CheckpointFiles files) {
        return files.list(Segments.FOLDER).stream()
                .filter(name -> name.matches("\\d{1,18}-\\d{1,18}-.+"))
                .map(name -> Segments.FOLDER + "/" + name)
                .collect(Collectors.toSet());
    }

    private static boolean isNoLaterThan(String file, long start, long attempt) {
        String[] parts = file.split("[/-]", -1);
        long itsStart = Long.parseLong(parts[1]);
        return itsStart < start || (itsStart == start && Long.parseLong(parts[2]) <= attempt);
    }

    private static Stream<String> filesOf(LogRecord record) {
        return Stream.ofNullable(record.checkpoint()).flatMap(Manifest::files);
    }

    private static void deleteUnused(
            CheckpointFiles files, Set<String> present, List<LogRecord> kept, Predicate<String> mayGo) {
        Set<String> used = kept.stream().flatMap(Pruning::filesOf).collect(Collectors.toSet());
        present.stream().filter(file -> !used.contains(file)).filter(mayGo).forEach(files::delete);
    }
}
