package io.jetsnake.internal.checkpoint;

import io.jetsnake.internal.Deadline;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The {@link Run}s of each slot, from one checkpoint of an execution to the next. A slot has at most one {@link Compaction} in the
 * background, and the first checkpoint after that has its result. Any thread may use it, and no method waits.
 */
public final class RunLists {
    private final CheckpointFiles files;
    private final ExecutorService background;
    private final Consumer<String> warnings;
    private final long start;
    private final Map<Integer, Merge> merges = new HashMap<>();
    private final Set<Integer> rewritten = new HashSet<>();
    private final Set<String> lost = new HashSet<>();
    private List<List<Run>> committed;
    private boolean hasWarned;

    /** The names of its files begin with the prefix. */
    private record Merge(List<Run> runs, String prefix, CompletableFuture<Run> outcome) {}

    /** The background has one thread. Shutting it down ends the merges. */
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

    /** The slots for which the next attempt has to save every key, and not only the changes. It changes only as one ends. */
    public synchronized Set<Integer> rewritten() {
        return Set.copyOf(rewritten);
    }

    /** The slot's runs in the next checkpoint, which adds these. */
    public synchronized List<Run> next(int slot, List<Run> added) {
        List<Run> runs = new ArrayList<>(rewritten.contains(slot) ? List.of() : committed.get(slot));
        Merge merge = merges.get(slot);
        if (merge != null && merge.outcome.isDone() && !merge.outcome.isCompletedExceptionally()) {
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
        for (int slot = 0; slot < committed.size(); slot++) {
            List<Run> runs = committed.get(slot);
            boolean wasRewritten = rewritten.remove(slot);
            forgetMergeIfOver(slot);
            if (hasLostFile(runs) || (!wasRewritten && Compaction.isBehind(runs, liveBytes.get(slot)))) {
                rewrite(slot);
            } else if (!merges.containsKey(slot)) {
                startMerge(slot, Compaction.choose(runs, liveBytes.get(slot)), attempt + 1);
            }
        }
        lost.clear();
    }

    /** The changes of that attempt are lost with it. */
    public synchronized void hasFailed() {
        IntStream.range(0, committed.size()).forEach(this::rewrite);
    }

    /** The job still has all the state, so it can do without these files. */
    public synchronized void lose(Collection<String> unusable) {
        lost.addAll(unusable);
    }

    /** The prefixes of files that no checkpoint has yet, but one will. Those of later merges are named for later attempts. */
    public synchronized List<String> unfinished() {
        return merges.values().stream().map(Merge::prefix).toList();
    }

    private boolean hasLostFile(List<Run> runs) {
        List<String> own = runs.stream()
                .flatMap(run -> run.segments().stream())
                .filter(lost::contains)
                .toList();
        if (!own.isEmpty()) {
            warnings.accept("The next checkpoint will write all keys anew, since the file " + files.pathOf(own.get(0))
                    + " is missing or damaged");
        }
        return !own.isEmpty();
    }

    private void rewrite(int slot) {
        rewritten.add(slot);
        cancelMerge(slot);
    }

    private void startMerge(int slot, List<Run> runs, long attempt) {
        if (!runs.isEmpty()) {
            boolean areOldest = runs.size() == committed.get(slot).size();
            String prefix = Segments.nameOf(start, attempt, "merged-" + slot + "-");
            CompletableFuture<Run> outcome = new CompletableFuture<>();
            Compaction compaction = new Compaction(files, prefix, () -> outcome.isDone() || background.isShutdown());
            merges.put(
                    slot,
                    new Merge(
                            runs, prefix, outcome.completeAsync(() -> compaction.merge(runs, areOldest), background)));
        }
    }

    private void cancelMerge(int slot) {
        Merge merge = merges.remove(slot);
        if (merge != null) {
            merge.outcome.cancel(false);
        }
    }

    private void forgetMergeIfOver(int slot) {
        Merge merge = merges.get(slot);
        if (merge != null && merge.outcome.isCompletedExceptionally()) {
            explain(merge);
            cancelMerge(slot);
        } else if (merge != null && Collections.disjoint(committed.get(slot), merge.runs)) {
            cancelMerge(slot);
        }
    }

    private void explain(Merge failed) {
        try {
            Deadline.resultOf(failed.outcome);
        } catch (CheckpointFiles.Damaged e) {
            lost.add(e.file);
        } catch (RuntimeException e) {
            if (!hasWarned) {
                warnings.accept("The files of earlier checkpoints cannot be merged: " + e.getMessage());
            }
            hasWarned = true;
        }
    }
}
