package io.jetsnake.internal.checkpoint;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The {@link Run}s of each slot, from one checkpoint of an execution to the next. One {@link Compaction} at a time runs in the
 * background, and the first checkpoint after it has its result. Any thread may use it, and no method waits.
 */
public final class RunLists {
    private final CheckpointFiles files;
    private final ExecutorService background;
    private final Consumer<String> warnings;
    private final long start;
    private List<List<Run>> committed;
    private @Nullable Merge merge;
    private boolean needsAllKeys;
    private boolean hasWarned;

    /** Its files have the number of that attempt. */
    private record Merge(int slot, List<Run> runs, long attempt, CompletableFuture<Run> outcome) {}

    /** The background has one thread. Shutting it down ends a merge. */
    public RunLists(
            CheckpointFiles files,
            ExecutorService background,
            LogRecord start,
            List<Matching.Share> shares,
            Consumer<String> warnings) {
        Manifest base = start.checkpoint();
        this.files = files;
        this.background = background;
        this.warnings = warnings;
        this.start = start.number();
        this.committed =
                shares.stream().map(share -> Manifest.runsOf(base, share)).toList();
    }

    /** Whether the next attempt has to save every key, and not only the changes, since it cannot build on any other. */
    public synchronized boolean needsAllKeys() {
        return needsAllKeys;
    }

    /** The slot's runs in the next checkpoint, which adds these. */
    public synchronized List<Run> next(int slot, List<Run> added) {
        List<Run> runs = new ArrayList<>(needsAllKeys ? List.of() : committed.get(slot));
        if (merge != null
                && merge.slot == slot
                && merge.outcome.isDone()
                && !merge.outcome.isCompletedExceptionally()) {
            int first = runs.indexOf(merge.runs.get(0));
            runs.subList(first, first + merge.runs.size()).clear();
            runs.add(first, merge.outcome.join());
            runs.removeIf(run -> run.segments().isEmpty());
        }
        runs.addAll(added);
        return runs;
    }

    /** The live bytes are, for each slot, about what one run of all its keys would take. */
    public synchronized void hasCommitted(long attempt, Manifest checkpoint, List<Long> liveBytes) {
        committed = checkpoint.slots().stream().map(Slot::runs).toList();
        needsAllKeys = false;
        if (merge != null && merge.outcome.isCompletedExceptionally()) {
            explain(merge);
            merge = null;
        } else if (merge == null || Collections.disjoint(committed.get(merge.slot), merge.runs)) {
            cancelMerge();
            // Each slot has its turn, however busy the ones before it are.
            IntStream.range(0, committed.size())
                    .map(index -> (int) ((index + attempt) % committed.size()))
                    .filter(slot -> !due(slot, liveBytes).isEmpty())
                    .findFirst()
                    .ifPresent(slot -> startMerge(slot, due(slot, liveBytes), attempt + 1));
        }
    }

    /** The changes of that attempt are lost with it. */
    public synchronized void hasFailed() {
        needsAllKeys = true;
        cancelMerge();
    }

    /** After this attempt, the last one whose files may be pruned if no checkpoint has them. */
    public synchronized long lastPrunable(long attempt) {
        return merge == null ? attempt : merge.attempt - 1;
    }

    private List<Run> due(int slot, List<Long> liveBytes) {
        return Compaction.choose(committed.get(slot), liveBytes.get(slot));
    }

    private void startMerge(int slot, List<Run> runs, long attempt) {
        boolean areOldest = runs.get(0).equals(committed.get(slot).get(0));
        CompletableFuture<Run> outcome = new CompletableFuture<>();
        merge = new Merge(slot, runs, attempt, outcome);
        outcome.completeAsync(
                () -> Compaction.merge(
                        files,
                        runs,
                        areOldest,
                        index -> Segments.nameOf(start, attempt, "merged-" + index),
                        () -> outcome.isDone() || background.isShutdown()),
                background);
    }

    private void cancelMerge() {
        if (merge != null) {
            merge.outcome.cancel(false);
        }
        merge = null;
    }

    /** The job still has all the state, so it can mend its files. */
    private void explain(Merge failed) {
        try {
            Deadline.resultOf(failed.outcome);
        } catch (CheckpointFiles.Damaged e) {
            needsAllKeys = true;
            warnings.accept("The next checkpoint will write all keys anew, since " + e.getMessage());
        } catch (Failure e) {
            if (!hasWarned) {
                warnings.accept(
                        "The files of earlier checkpoints cannot be merged, so they pile up: " + e.getMessage());
            }
            hasWarned = true;
        }
    }
}
