package io.jetsnake.internal.checkpoint;

import java.util.List;
import java.util.Map;

/**
 * One owner's share of a checkpoint. Its entries are in the checkpoint's segments, under the slot's index, but a stateful
 * Python stage's keys are in its runs.
 *
 * @param key stays for as long as the state does, whatever its owner is called
 * @param label what users call it
 * @param seeds the versions of all initial states that it has taken
 * @param keys how many it has
 * @param runs the oldest first
 * @param kept plain values that its Python stage has agreed on. Those under {@link #FILES} are names of the checkpoint's files.
 */
public record Slot(
        String key,
        String label,
        Owner owner,
        String place,
        List<String> seeds,
        long entries,
        long keys,
        List<Run> runs,
        Map<String, Object> kept) {

    public static final String FILES = "files";

    /** Among the kept values of a stage that has been updated. */
    public static final String VERSIONS = "versions";

    public static Slot read(Document stored) {
        return new Slot(
                stored.text("key"),
                stored.text("label"),
                Owner.read(stored.document("owner")),
                stored.text("place"),
                stored.list("seeds", String.class),
                stored.number("entries"),
                stored.number("keys"),
                stored.documents("runs", Run::read),
                stored.document("kept").fields());
    }

    public Map<String, Object> stored() {
        return Map.of(
                "key",
                key,
                "label",
                label,
                "owner",
                owner.stored(),
                "place",
                place,
                "seeds",
                seeds,
                "entries",
                entries,
                "keys",
                keys,
                "runs",
                runs.stream().map(Run::stored).toList(),
                "kept",
                kept);
    }

    public Slot holding(long newEntries, long newKeys, Map<String, Object> newKept) {
        return new Slot(key, label, owner, place, seeds, newEntries, newKeys, runs, newKept);
    }

    public Slot withRuns(List<Run> newRuns) {
        return new Slot(key, label, owner, place, seeds, entries, keys, newRuns, kept);
    }

    /** Each file's name in the checkpoint, by its name in the job. */
    @SuppressWarnings("unchecked")
    public Map<String, String> files() {
        return (Map<String, String>) kept.getOrDefault(FILES, Map.of());
    }

    /** Whether a pipeline without its owner would lose something. */
    public boolean needsOwner() {
        return hasState() && !owner.kind().mayBeLost();
    }

    /** A step with no keys has saved only its clocks. */
    boolean hasState() {
        return (owner.kind() == Owner.Kind.STEP ? keys : entries) > 0;
    }
}
