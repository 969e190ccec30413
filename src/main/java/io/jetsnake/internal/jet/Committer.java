package io.jetsnake.internal.jet;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.checkpoint.CommitLog;
import io.jetsnake.internal.checkpoint.LogRecord;
import io.jetsnake.internal.checkpoint.Manifest;
import io.jetsnake.internal.checkpoint.Part;
import io.jetsnake.internal.checkpoint.Part.Tally;
import io.jetsnake.internal.checkpoint.Pruning;
import io.jetsnake.internal.checkpoint.Run;
import io.jetsnake.internal.checkpoint.RunLists;
import io.jetsnake.internal.checkpoint.Slot;
import io.jetsnake.internal.control.JobEvents;
import io.jetsnake.internal.hazelcast.SnapshotCodec;
import io.jetsnake.internal.jet.PartReports.Verdict;
import io.jetsnake.internal.versions.VersionStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes checkpoints of the members' parts, on the first member. Sinks commit only after the record is in the log, or a crash
 * between the two would repeat their output. It is for one thread, and no method waits for long.
 */
final class Committer {
    private static final Duration TURN = Duration.ofMillis(Deadline.TICK_MILLIS);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);
    private static final Duration WARNING_INTERVAL = Duration.ofSeconds(20);

    private static final String COMMITTED = "pythonCheckpoints";
    private static final String FAILED = "pythonFailedCheckpoints";
    private static final String BYTES = "pythonCheckpointBytes";
    private static final String WRITTEN = "pythonCheckpointWrittenBytes";
    private static final String MILLIS = "pythonCheckpointTime";

    private final MemberCheckpoints checkpoints;
    private final ProcessorSupplier.Context context;
    private final CheckpointDisk disk;
    private final StageAgreements agreements;
    private final JobEvents events;
    private final RunLists runs;
    private final Map<String, Long> metrics = new ConcurrentHashMap<>(Map.of(COMMITTED, 0L, FAILED, 0L));

    private LogRecord last;
    private List<Part> parts = List.of();
    private @Nullable Future<LogRecord> preparing;
    private @Nullable LogRecord pending;
    private @Nullable Future<?> writing;
    private long began;
    private long waitingSince;
    private long nextWarning = System.nanoTime();
    private volatile boolean isFailing;

    Committer(MemberCheckpoints checkpoints) {
        this.checkpoints = checkpoints;
        this.context = checkpoints.context;
        this.disk = checkpoints.disk();
        this.last = checkpoints.start();
        this.agreements = new StageAgreements(JobMetadata.of(context), last);
        this.events = new JobEvents(context, "job");
        this.runs = new RunLists(
                disk.files(),
                disk.merging(),
                last,
                checkpoints.plan.shares(),
                message -> events.post(Level.WARNING, message));
    }

    Map<String, Long> metrics() {
        return Map.copyOf(metrics);
    }

    /** An attempt has begun. */
    void begin() {
        began = System.nanoTime();
    }

    /** Returns null until the attempt's fate is certain, and has then told the other members. */
    @Nullable
    Verdict decide(long attempt, boolean hasJetSucceeded) {
        try {
            if (!hasJetSucceeded) {
                throw new Failure("Jet's snapshot has failed");
            }
            if (!isPrepared(attempt) || !isWritten()) {
                return null;
            }
        } catch (CommitLog.Fenced e) {
            throw new JetException(e.getMessage());
        } catch (Failure e) {
            return conclude(attempt, String.valueOf(e.getMessage()));
        }
        return conclude(attempt, "");
    }

    private boolean isPrepared(long attempt) {
        if (preparing == null) {
            parts = PartReports.all(context, attempt);
            LogRecord before = last;
            waitingSince = System.nanoTime();
            preparing = disk.submit(() -> before.committing(manifestOf(before, attempt)));
        }
        if (!Deadline.isDoneWithin(preparing, TURN)) {
            warnIfSlow();
            return false;
        }
        pending = Deadline.resultOf(preparing);
        return true;
    }

    /** A write that has failed may have reached the disk all the same, so only another try at the same record can tell. */
    private boolean isWritten() {
        if (writing == null) {
            LogRecord record = requireNonNull(pending);
            waitingSince = System.nanoTime();
            writing = disk.submit(() -> {
                new CommitLog(disk.files()).commit(record);
                return true;
            });
        }
        try {
            boolean isDone = Deadline.hasSucceededWithin(writing, TURN);
            warnIfSlow();
            return isDone;
        } catch (CommitLog.Fenced e) {
            throw e;
        } catch (Failure e) {
            warn("A checkpoint cannot be committed, and the output waits for it: " + e.getMessage());
            writing = System.nanoTime() - waitingSince > RETRY_PAUSE.toNanos() ? null : writing;
            return false;
        }
    }

    private Manifest manifestOf(LogRecord before, long attempt) {
        List<Map<String, Object>> kept = agreements.save(checkpoints.plan.shares(), disk.files(), attempt);
        List<Slot> slots = new ArrayList<>();
        for (int index = 0; index < kept.size(); index++) {
            Tally tally = tallyOf(index);
            Slot slot = checkpoints.plan.shares().get(index).slot();
            // A stage that has not even saved its clocks is past the end of its input, and would start over.
            slots.add(slot.holding(tally.entries(), tally.keys(), kept.get(index))
                    .withRuns(tally.entries() == 0 ? List.of() : runs.next(index, tally.runs())));
        }
        return new Manifest(
                before.number() + 1,
                UUID.randomUUID().toString(),
                Instant.now(),
                SnapshotCodec.clusterIdOf(context.hazelcastInstance()),
                context.memberCount(),
                segmentBytes()
                        + slots.stream()
                                .mapToLong(slot -> Run.bytesOf(slot.runs()))
                                .sum(),
                parts.stream().flatMap(part -> part.segments().stream()).toList(),
                slots,
                checkpoints.codec.schemas());
    }

    private long segmentBytes() {
        return parts.stream().mapToLong(Part::bytes).sum();
    }

    private Tally tallyOf(int slot) {
        return parts.stream().map(part -> part.slots().get(slot)).reduce(Tally.NONE, Tally::plus);
    }

    private void hasCommitted(long attempt, Manifest checkpoint) {
        List<Tally> tallies = IntStream.range(0, checkpoint.slots().size())
                .mapToObj(this::tallyOf)
                .toList();
        runs.hasCommitted(
                attempt, checkpoint, tallies.stream().map(Tally::liveBytes).toList());
        if (metrics.put(BYTES, checkpoint.bytes()) == null) { // It is this execution's first.
            JobMetadata.of(context).delete(VersionStore.UNSAVED);
        }
        metrics.put(
                WRITTEN,
                segmentBytes()
                        + tallies.stream()
                                .mapToLong(tally -> Run.bytesOf(tally.runs()))
                                .sum());
        metrics.put(MILLIS, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began));
        if (isFailing) {
            isFailing = false;
            nextWarning = System.nanoTime();
            events.inform("Checkpoints succeed again.");
        }
    }

    private Verdict conclude(long attempt, String failure) {
        if (failure.isEmpty()) {
            last = requireNonNull(pending);
            hasCommitted(attempt, requireNonNull(last.checkpoint()));
        } else {
            runs.hasFailed();
            warn("A checkpoint has failed, so the output waits for the next: " + failure);
        }
        preparing = null;
        writing = null;
        Manifest latest = last.checkpoint();
        Verdict verdict = new Verdict(
                failure.isEmpty() ? requireNonNull(latest).id() : "",
                failure,
                latest == null ? 0 : latest.number(),
                latest == null ? 0 : latest.time().toEpochMilli(),
                runs.rewritten());
        PartReports.decide(context, attempt, verdict);
        metrics.merge(failure.isEmpty() ? COMMITTED : FAILED, 1L, Long::sum);
        prune(last, attempt, !failure.isEmpty());
        return verdict;
    }

    /** A failed attempt's files go too, which matters most on a full disk. */
    private void prune(LogRecord own, long attempt, boolean hasFailed) {
        List<String> unfinished = runs.unfinished();
        disk.execute(() -> {
            try {
                if (hasFailed) {
                    agreements.forgetUncommitted(own);
                }
                runs.lose(Pruning.after(disk.files(), own, attempt, unfinished));
            } catch (Failure e) {
                if (!isFailing) {
                    events.post(Level.WARNING, "Old checkpoints cannot be deleted: " + e.getMessage());
                }
            }
        });
    }

    private void warnIfSlow() {
        if (System.nanoTime() - waitingSince > disk.timeout().toNanos()) {
            warn("A checkpoint cannot be committed, and the output waits for it: "
                    + disk.tooSlow().getMessage());
        }
    }

    private void warn(String message) {
        isFailing = true;
        if (System.nanoTime() - nextWarning >= 0) {
            nextWarning = System.nanoTime() + WARNING_INTERVAL.toNanos();
            events.post(Level.WARNING, message);
        }
    }
}
