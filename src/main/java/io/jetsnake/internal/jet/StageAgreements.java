package io.jetsnake.internal.jet;

import io.jetsnake.internal.checkpoint.CheckpointFiles;
import io.jetsnake.internal.checkpoint.Document;
import io.jetsnake.internal.checkpoint.LogRecord;
import io.jetsnake.internal.checkpoint.Manifest;
import io.jetsnake.internal.checkpoint.Matching.Share;
import io.jetsnake.internal.checkpoint.Segments;
import io.jetsnake.internal.checkpoint.Slot;
import io.jetsnake.internal.control.ClusterCallbacks;
import io.jetsnake.internal.versions.SavedVersions;
import io.jetsnake.internal.versions.VersionStore;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentMap;

/**
 * Carries what a Python stage keeps in the job's metadata into checkpoints and back: its versions, and the columns that its
 * workers have agreed on. It is for the thread of the {@link CheckpointDisk}.
 */
final class StageAgreements {
    private static final String COLUMNS = "agreed";

    private final ConcurrentMap<String, Object> metadata;
    private final long start;

    /** By slot's key, the versions' files that the checkpoints have already. */
    private final Map<String, Map<String, String>> written = new HashMap<>();

    StageAgreements(ConcurrentMap<String, Object> metadata, LogRecord start) {
        this.metadata = metadata;
        this.start = start.number();
        forgetUncommitted(start);
    }

    /** For a new job. Returns what the user should hear of it. */
    static List<String> restore(ConcurrentMap<String, Object> metadata, Share share, CheckpointFiles files) {
        Slot slot = share.slot();
        new Document(slot.kept().getOrDefault(COLUMNS, Map.of()))
                .fields()
                .forEach((topic, agreed) -> metadata.put(prefixOf(share) + topic, agreed));
        if (!(slot.kept().get(Slot.VERSIONS) instanceof byte[] saved)) {
            return List.of();
        }
        SavedVersions versions = versionsOf(metadata, share);
        slot.files().forEach((own, stored) -> {
            ByteBuffer content = files.read(stored);
            byte[] bytes = new byte[content.remaining()];
            content.get(bytes);
            versions.putFile(own, bytes);
        });
        return List.of(
                "'" + slot.label() + "' runs the version " + versions.offer(saved) + " that an update has left.");
    }

    /** Pruning is about to delete the files that no record names. */
    void forgetUncommitted(LogRecord last) {
        Manifest checkpoint = last.checkpoint();
        written.clear();
        for (Slot slot : checkpoint == null ? List.<Slot>of() : checkpoint.slots()) {
            written.put(slot.key(), slot.files());
        }
    }

    /** For after all processors have saved, so that no state is from a later version. Returns each share's values. */
    List<Map<String, Object>> save(List<Share> shares, CheckpointFiles files, long attempt) {
        boolean hasAny = shares.stream().anyMatch(StageAgreements::mayHaveAny);
        Set<String> keys = hasAny ? metadata.keySet() : Set.of();
        List<Map<String, Object>> all = new ArrayList<>();
        for (Share share : shares) {
            all.add(mayHaveAny(share) ? save(share, keys, files, attempt) : Map.of());
        }
        return all;
    }

    private Map<String, Object> save(Share share, Set<String> keys, CheckpointFiles files, long attempt) {
        Map<String, Object> columns = new HashMap<>();
        String prefix = prefixOf(share);
        keys.stream()
                .filter(key -> key.startsWith(prefix))
                .forEach(key -> columns.put(key.substring(prefix.length()), metadata.get(key)));
        SavedVersions versions = versionsOf(metadata, share);
        SavedVersions.Saved saved = versions.save(keys);
        if (saved == null) {
            written.remove(share.slot().key());
            return Map.of(COLUMNS, columns);
        }
        Map<String, String> known = written.getOrDefault(share.slot().key(), Map.of());
        Map<String, String> names = new HashMap<>();
        for (String file : saved.files()) {
            String name = known.getOrDefault(
                    file, Segments.nameOf(start, attempt, UUID.randomUUID().toString()));
            if (!known.containsKey(file)) {
                files.write(name, List.of(ByteBuffer.wrap(versions.file(file))));
            }
            names.put(file, name);
        }
        written.put(share.slot().key(), names);
        return Map.of(COLUMNS, columns, Slot.VERSIONS, saved.pickle(), Slot.FILES, names);
    }

    private static boolean mayHaveAny(Share share) {
        return !share.slot().owner().code().isEmpty();
    }

    private static String prefixOf(Share share) {
        return ClusterCallbacks.Scope.SUBMITTED.prefixOf(share.vertex());
    }

    private static SavedVersions versionsOf(ConcurrentMap<String, Object> metadata, Share share) {
        return new SavedVersions(new VersionStore(() -> metadata, share.vertex()));
    }
}
