package io.jetsnake.internal.versions;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.spec.RevisionChanges;
import io.jetsnake.internal.spec.StageSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An updatable stage's versions on their way from one job to the next. They are a pickled list: a {@link RolloutState} without
 * requests, each revision's {@link RevisionChanges}, and what the revisions' workers have agreed on.
 */
public final class SavedVersions {
    private static final String OFFERED = "saved";
    private static final String AGREED = "agreed.";

    private final VersionStore store;

    /** The files are the chunks of the uploads that the versions need. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Saved(byte[] pickle, List<String> files) {}

    public SavedVersions(VersionStore store) {
        this.store = store;
    }

    /**
     * Null if the stage runs as it was submitted.
     *
     * @param keys those of the job's metadata
     */
    public @Nullable Saved save(Set<String> keys) {
        RolloutState state = store.rolloutState();
        if (state == null || (state.current.id().equals(Release.SUBMITTED) && state.runningTrial() == null)) {
            return null;
        }
        RolloutState decided = new RolloutState(state.stage, state.isStateful, state.current);
        decided.previous = state.fallback == null ? state.previous : state.fallback;
        decided.trial = state.runningTrial() == null ? null : state.trial;
        Map<String, byte[]> changes = new HashMap<>();
        List<String> files = new ArrayList<>();
        for (String revision : decided.revisions()) {
            byte[] change = RevisionChanges.between(store.settings(Release.SUBMITTED), store.settings(revision));
            changes.put(revision, change);
            RevisionChanges.attachmentsOf(change)
                    .flatMap(VersionStore::chunksOf)
                    .forEach(files::add);
        }
        decided.names.putAll(state.names);
        decided.shapes.putAll(state.shapes);
        decided.forgetNames();
        Map<String, Object> agreed = new HashMap<>();
        store.ownAmong(keys).stream()
                .filter(key -> key.startsWith(AGREED))
                .forEach(key -> agreed.put(key.replace("[" + state.stage + ", ", "[\0"), store.get(key)));
        return new Saved(
                Pickles.of(List.of(RolloutStateFormat.write(decided), changes, agreed)),
                files.stream().distinct().toList());
    }

    public byte[] file(String name) {
        return (byte[]) store.required(name);
    }

    public void putFile(String name, byte[] content) {
        store.put(name, content);
    }

    /** For before the stage first starts. Returns the name of the version that it is going to run. */
    public String offer(byte[] saved) {
        store.put(OFFERED, saved);
        RolloutState state =
                RolloutStateFormat.read((byte[]) Pickles.list(saved).get(0));
        return state.nameOf(state.current);
    }

    /** Returns the rollout state that the stage is to start with. Every member may do so. */
    RolloutState adopt(RolloutState first, StageSettings submitted) {
        if (!(store.get(OFFERED) instanceof byte[] pickle)) {
            return first;
        }
        List<?> saved = Pickles.list(pickle);
        ((Map<?, ?>) saved.get(1))
                .forEach((revision, changes) ->
                        store.putSettings((String) revision, RevisionChanges.apply(submitted, (byte[]) changes)));
        ((Map<?, ?>) saved.get(2)).forEach((key, agreed) -> {
            if (agreed != null) {
                store.put(((String) key).replace("[\0", "[" + first.stage + ", "), agreed);
            }
        });
        RolloutState before = RolloutStateFormat.read((byte[]) requireNonNull(saved.get(0)));
        RolloutState state = new RolloutState(first.stage, first.isStateful, before.current);
        state.previous = before.previous;
        state.trial = before.trial;
        state.names.putAll(before.names);
        state.shapes.putAll(before.shapes);
        return state;
    }
}
