package io.jetsnake.internal.checkpoint;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Failure;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a stream's directory for one execution. One that is refused has changed nothing, and disturbs no job that runs. */
public final class Takeover {
    /** A job that so many others have followed is not told from a new one by the log, but its cluster still knows. */
    private static final int MAX_EARLIER_JOBS = 100;

    private final CheckpointFiles files;
    private final CommitLog log;
    private final Request request;
    private final Remedies advice;

    /**
     * Who asks.
     *
     * @param root under which a checkpoint that the options name is found
     * @param attempts the executions of this job that this cluster has begun before, and that may have taken the directory
     * @param hasHeld whether this cluster knows that one of those has
     * @param isForced whether the user has resumed the job whatever has happened
     */
    public record Request(
            String root,
            StartOptions options,
            List<Claimant> claimants,
            String cluster,
            long job,
            long execution,
            long intervalMillis,
            Collection<Long> attempts,
            boolean hasHeld,
            boolean isForced) {}

    /**
     * What the execution starts from.
     *
     * @param isOwn whether the directory was this job's in this cluster, which so has all its metadata
     */
    public record Result(LogRecord start, Matching.Result matching, Map<String, Object> notes, boolean isOwn) {}

    private Takeover(CheckpointFiles files, Request request) {
        this.files = files;
        this.log = new CommitLog(files);
        this.request = request;
        this.advice = request.options.advice();
    }

    /** Throws a {@link Failure} that says why not. */
    public static Result of(CheckpointFiles files, Request request) {
        Takeover takeover = new Takeover(files, request);
        while (true) {
            Result result = takeover.attempt();
            if (result != null) {
                return result;
            }
        }
    }

    /** Adds which checkpoint can take the place of the damaged one. Those before it may share the file. */
    public static String explain(CheckpointFiles.Damaged damage, CheckpointFiles files, long damaged, Remedies advice) {
        return damage.getMessage() + ". "
                + new CommitLog(files)
                        .checkpoints().stream()
                                .filter(each ->
                                        each.number() < damaged && each.files().noneMatch(damage.file::equals))
                                .map(Manifest::number)
                                .max(Long::compare)
                                .map(number -> "Put it back, or start the job from an earlier checkpoint, with "
                                        + advice.from(number.toString()) + ", which repeats the output since then")
                                .orElse("Put it back, or start the job anew with " + advice.fresh());
    }

    /** Returns null if another record has come first. */
    private @Nullable Result attempt() {
        StartOptions options = request.options;
        long number = log.lastNumber() + 1;
        List<LogRecord> records = log.readable();
        LogRecord last = records.isEmpty() ? null : records.get(records.size() - 1);
        boolean isFirst = !request.hasHeld && (last == null || !hasHad(last));
        boolean isOwn = last != null && last.job() == request.job && request.attempts.contains(last.execution());
        if (!isFirst && !isOwn && !(request.isForced && last != null)) {
            checkIsReadable(number - 1);
            throw new CommitLog.Fenced(files.location());
        }
        // A damaged record counts too, or a failed start would lead back to an earlier checkpoint unasked.
        long replaced =
                last != null && last.number() == number - 1 && last.replaced() != 0 ? last.replaced() : number - 1;
        if (isFirst && options.namesCheckpoint()) {
            String from =
                    options.from().isEmpty() ? files.location() : CheckpointPaths.find(request.root, options.from());
            try (CheckpointFiles source = new CheckpointFiles(from)) {
                return startFrom(source, number, last, replaced);
            }
        }
        if (last == null || (isFirst && options.isFresh())) {
            if (!options.isFresh()) {
                checkIsReadable(number - 1);
            }
            Base none = new Base(Copies.newLineage(), "", replaced, null, false);
            return take(number, last, none, match(null, Map.of()), false);
        }
        checkIsReadable(number - 1);
        checkIsReadable(isFirst ? last.replaced() : 0);
        LogRecord held = isFirst ? Objects.requireNonNullElse(log.find(last.replaced()), last) : last;
        Base base = new Base(held.lineage(), held.origin(), held.replaced(), held.checkpoint(), held.isCommit());
        return take(number, last, base, match(held.checkpoint(), readNotes(files, held.lineage())), isOwn);
    }

    private @Nullable Result startFrom(CheckpointFiles source, long number, @Nullable LogRecord last, long replaced) {
        LogRecord held = new CommitLog(source).holding(request.options.number());
        Manifest base = requireNonNull(held.checkpoint());
        LogRecord standing = log.findReadable(replaced);
        Manifest latest = standing == null ? null : standing.checkpoint();
        if (standing != null
                && latest != null
                && standing.origin().equals(base.id())
                && !latest.id().equals(base.id())
                && !request.options.isFresh()) {
            throw new Failure(
                    "The stream has started from that checkpoint before, and has gone on since. To go on from its"
                            + " latest, leave out " + advice.from("...")
                            + ". To go back again and repeat the output since then, add "
                            + advice.fresh() + ".");
        }
        Map<String, Object> notes = readNotes(source, held.lineage());
        Matching.Result matching = match(base, notes);
        if (source.location().equals(files.location())) {
            return take(number, last, new Base(held.lineage(), base.id(), replaced, base, false), matching, false);
        }
        String lineage = Copies.newLineage();
        Manifest copied = Copies.copyFiles(source, base, files, number);
        Notes.write(files, lineage, number, 0, notes);
        return take(number, last, new Base(lineage, base.id(), replaced, copied, false), matching, false);
    }

    /** What a start record is made of. The checkpoint is the latest if no execution has started from it yet. */
    private record Base(
            String lineage,
            String origin,
            long replaced,
            @Nullable Manifest checkpoint,
            boolean isLatest) {}

    /** The notes are read after the start record is written. So an earlier execution's note is seen, or that one sees the record. */
    private @Nullable Result take(
            long number, @Nullable LogRecord last, Base base, Matching.Result matching, boolean isOwn) {
        List<Long> earlier = last == null
                ? List.of()
                : Stream.concat(Stream.of(last.job()), last.earlierJobs().stream())
                        .filter(job -> job != request.job)
                        .limit(MAX_EARLIER_JOBS)
                        .toList();
        LogRecord start = new LogRecord(
                number,
                number,
                request.job,
                request.execution,
                earlier,
                base.lineage,
                base.origin,
                base.replaced,
                request.intervalMillis,
                base.checkpoint);
        if (!log.append(start) || log.lastNumber() > number) { // A number is also free once it has been pruned.
            return null;
        }
        Map<String, Object> notes = new HashMap<>(readNotes(files, base.lineage));
        // Since a checkpoint, only a start that has none yet can have made notes for what the checkpoint lacks.
        List<Slot> slots = Stream.concat(
                        base.isLatest
                                ? Stream.empty()
                                : matching.shares().stream().map(Matching.Share::slot),
                        base.checkpoint == null ? Stream.empty() : base.checkpoint.slots().stream())
                .toList();
        notes.keySet().removeIf(key -> Notes.isOrphan(key, slots));
        if (last != null && !last.lineage().equals(base.lineage)) {
            notes.putAll(lastingNotes(last.lineage()));
        }
        Notes.write(files, base.lineage, number, 0, notes);
        return new Result(start, matching, notes, isOwn);
    }

    private Matching.Result match(@Nullable Manifest base, Map<String, Object> notes) {
        try {
            return Matching.of(
                    base == null ? List.of() : base.slots(),
                    request.claimants,
                    request.options.dropped(),
                    new Matching.Circumstances(
                            base == null || base.cluster().equals(request.cluster),
                            base == null || Notes.isSettled(notes, base),
                            advice));
        } catch (Failure e) {
            throw refusal(e, "its checkpoint in " + files.location(), advice);
        }
    }

    /** For what {@link Matching} has thrown. */
    public static Failure refusal(Failure mismatch, String state, Remedies advice) {
        return new Failure("The pipeline cannot go on from " + state + ".\n" + mismatch.getMessage()
                + "\nTo start anew, say " + advice.fresh() + ".");
    }

    private Map<String, Object> readNotes(CheckpointFiles from, String lineage) {
        try {
            return Notes.read(from, lineage);
        } catch (CheckpointFiles.Damaged e) {
            throw new Failure(
                    e.getMessage() + ". Put it back, or delete it. Without it, the last checkpoint's output may"
                            + " be written again");
        }
    }

    /** They only spare some waiting, so a fresh start can do without. */
    private Map<String, Object> lastingNotes(String lineage) {
        try {
            Map<String, Object> notes = Notes.read(files, lineage);
            notes.keySet().removeIf(key -> !key.startsWith(Notes.LASTING));
            return notes;
        } catch (CheckpointFiles.Damaged e) {
            return Map.of();
        }
    }

    private boolean hasHad(LogRecord last) {
        return last.job() == request.job || last.earlierJobs().contains(request.job);
    }

    private void checkIsReadable(long number) {
        try {
            log.find(number);
        } catch (CheckpointFiles.Damaged e) {
            throw new Failure(explain(e, files, number, advice));
        }
    }
}
