package io.jetsnake.internal.versions;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.Sha256;
import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.environment.Deployment;
import io.jetsnake.internal.project.FileSource;
import io.jetsnake.internal.project.Upload;
import io.jetsnake.internal.runtime.Uploads;
import io.jetsnake.internal.spec.Revisions;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the cluster keeps for one updatable stage. It lies in the job's metadata, so it lasts exactly as long as the
 * job does. After the stage's prefix, the keys are:
 *
 * <ul>
 *   <li>{@code ledger}
 *   <li>{@code change.REVISION} and {@code samples.REVISION}, as the caller has given them
 *   <li>{@code settings.REVISION}, once the change has had its turn
 *   <li>{@code agreed.REVISION…}, for the columns of its tables
 *   <li>{@code file.REVISION.ARCHIVE.CHUNK}. A later revision may use the same archive.
 *   <li>{@code report.MEMBER}
 *   <li>{@code saved}, with the {@link SavedVersions} of an earlier job until the stage has started
 * </ul>
 */
public final class VersionStore {
    private static final String PREFIX = "jetsnake.versions.";

    /** In the job's metadata from an update of a suspended job until the next checkpoint. */
    public static final String UNSAVED = "jetsnake.unsaved.update.1";

    private static final String ROLLOUT_STATE = "ledger";
    private static final String FILE = "file.";
    private static final int CHUNK_SIZE = 1 << 20;
    private static final int NAME_LENGTH = 12;

    private final Supplier<ConcurrentMap<String, Object>> metadata;
    private final String prefix;

    public VersionStore(Supplier<ConcurrentMap<String, Object>> metadata, String stage) {
        this.metadata = metadata;
        this.prefix = PREFIX + Base64.getUrlEncoder().encodeToString(stage.getBytes(StandardCharsets.UTF_8)) + ".";
    }

    /** The names of a job's updatable stages that have started. */
    public static List<String> stagesIn(ConcurrentMap<String, Object> metadata) {
        return metadata.keySet().stream()
                .filter(key -> key.startsWith(PREFIX) && key.endsWith("." + ROLLOUT_STATE))
                .map(key -> new String(
                        Base64.getUrlDecoder().decode(key.substring(PREFIX.length(), key.lastIndexOf('.'))),
                        StandardCharsets.UTF_8))
                .sorted()
                .toList();
    }

    @Nullable
    RolloutState rolloutState() {
        return get(ROLLOUT_STATE) instanceof byte[] stored ? RolloutStateFormat.read(stored) : null;
    }

    /** Does nothing if there is a rollout state already. */
    void create(RolloutState state, StageSettings submitted) {
        if (!metadata.get().containsKey(prefix + ROLLOUT_STATE)) {
            putSettings(Release.SUBMITTED, submitted);
            RolloutState first = new SavedVersions(this).adopt(state, submitted);
            metadata.get().putIfAbsent(prefix + ROLLOUT_STATE, RolloutStateFormat.write(first));
        }
    }

    /** Returns the rollout state as it is then. The change is made again if another comes between. */
    RolloutState change(Consumer<RolloutState> change) {
        while (true) {
            if (!(get(ROLLOUT_STATE) instanceof byte[] stored)) {
                throw new Failure("the job has ended");
            }
            RolloutState state = RolloutStateFormat.read(stored);
            change.accept(state);
            byte[] changed = RolloutStateFormat.write(state);
            if (Arrays.equals(changed, stored) || metadata.get().replace(prefix + ROLLOUT_STATE, stored, changed)) {
                return state;
            }
        }
    }

    void markUnsaved() {
        metadata.get().put(UNSAVED, true);
    }

    StageSettings settings(String revision) {
        return Revisions.read((byte[]) required("settings." + revision));
    }

    void putSettings(String revision, StageSettings settings) {
        put("settings." + revision, Revisions.write(settings));
    }

    /** The names are those of added files that the change's project has itself. */
    void putChange(String revision, StageSettings given, List<String> inProject) {
        put("change." + revision, Pickles.of(List.of(Revisions.write(given), inProject)));
    }

    /** Gives a revision its settings: those of the base, with its change. Every member may do so. */
    void settle(String revision, String base) {
        List<?> change = Pickles.list((byte[]) required("change." + revision));
        putSettings(
                revision,
                Revisions.merge(
                        settings(base), Revisions.read((byte[]) change.get(0)), Pickles.elements(change.get(1))));
    }

    /** Of a revision's settings, which have the hashes of its uploads. */
    String hashOf(String revision) {
        MessageDigest digest = Sha256.newDigest();
        digest.update((byte[]) required("settings." + revision));
        return Sha256.hex(digest).substring(0, NAME_LENGTH);
    }

    /** Of the files that a revision adds, as far as they are known yet. */
    Stream<String> fileNames(String revision) {
        Object stored = get("change." + revision) instanceof byte[] change && get("settings." + revision) == null
                ? Pickles.list(change).get(0)
                : get("settings." + revision);
        return stored instanceof byte[] settings
                ? Revisions.read(settings).get(Setting.FILES).stream().map(FileSource::name)
                : Stream.empty();
    }

    /** What the keys of its workers' agreements start with. */
    String negotiationOf(Release release) {
        return prefix + "agreed." + release.metricsKey() + ".";
    }

    List<?> samples(String revision) {
        return Samples.fromStored(get("samples." + revision));
    }

    void putSamples(String revision, List<?> samples) {
        put("samples." + revision, Samples.toStored(samples));
    }

    byte @Nullable [] report(int member) {
        return (byte[]) get("report." + member);
    }

    void putReport(int member, byte[] report) {
        put("report." + member, report);
    }

    /** Stores archives under this revision. An archive's id is its key, with the number of its chunks last. */
    Uploads.Packer packerFor(String revision) {
        AtomicInteger archives = new AtomicInteger();
        return entries -> {
            ChunkOutput chunks = new ChunkOutput(FILE + revision + "." + archives.getAndIncrement() + ".");
            String sha256 = Upload.pack(entries, chunks);
            return new Uploads.Packed(sha256, chunks.end());
        };
    }

    /** Those of the job itself open its submitted files. */
    @SuppressWarnings("JdkObsolete")
    Deployment.Attachments attachments(Deployment.Attachments ofJob) {
        return id -> {
            if (!id.startsWith(FILE)) {
                return ofJob.open(id);
            }
            Iterator<String> chunks = chunksOf(id).iterator();
            return new SequenceInputStream(new Enumeration<InputStream>() {
                @Override
                public boolean hasMoreElements() {
                    return chunks.hasNext();
                }

                @Override
                public InputStream nextElement() {
                    return new ByteArrayInputStream((byte[]) required(chunks.next()));
                }
            }) {
                @Override
                public void close() {} // It would fetch the rest.
            };
        };
    }

    /** Removes what no revision needs any more. */
    void sweep() {
        // The keys come first, so whatever is among them was staged before the rollout state is read.
        List<String> keys = ownAmong(metadata.get().keySet());
        RolloutState state = rolloutState();
        if (state == null) {
            return;
        }
        Set<String> needed = new HashSet<>(List.of(ROLLOUT_STATE, "report.", "settings." + Release.SUBMITTED));
        for (String revision : state.revisions()) {
            needed.addAll(List.of("settings." + revision, "agreed." + revision));
            if (state.staged.containsKey(revision) || state.isPending(revision)) {
                needed.addAll(List.of("change." + revision, "samples." + revision, FILE + revision));
            }
            if (get("settings." + revision) instanceof byte[] settings) {
                Revisions.read(settings).sources().stream()
                        .map(FileSource::attachment)
                        .filter(id -> id != null && id.startsWith(FILE))
                        .forEach(id -> needed.add(stem(id)));
            }
        }
        keys.stream()
                .filter(key -> needed.stream().noneMatch(key::startsWith))
                .forEach(key -> metadata.get().remove(prefix + key));
    }

    /** Of the metadata's keys, this stage's without their prefix. */
    List<String> ownAmong(Set<String> keys) {
        return keys.stream()
                .filter(key -> key.startsWith(prefix))
                .map(key -> key.substring(prefix.length()))
                .toList();
    }

    /** The keys of an archive that an update has uploaded. */
    static Stream<String> chunksOf(String id) {
        return IntStream.range(0, Integer.parseInt(id.substring(stem(id).length())))
                .mapToObj(chunk -> stem(id) + chunk);
    }

    private static String stem(String id) {
        return id.substring(0, id.lastIndexOf('.') + 1);
    }

    @Nullable
    Object get(String key) {
        return metadata.get().get(prefix + key);
    }

    Object required(String key) {
        Object value = get(key);
        if (value == null) {
            throw new Failure(
                    "a part of the version is no longer in the cluster. Send the update again, with all of its files");
        }
        return value;
    }

    void put(String key, Object value) {
        metadata.get().put(prefix + key, value);
    }

    private final class ChunkOutput extends OutputStream {
        private final String stem;
        private final ByteArrayOutputStream chunk = new ByteArrayOutputStream();
        private int count;

        ChunkOutput(String stem) {
            this.stem = stem;
        }

        @Override
        public void write(int value) {
            chunk.write(value);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            chunk.write(bytes, offset, length);
            if (chunk.size() >= CHUNK_SIZE) {
                end();
            }
        }

        /** Stores what has been written since the last chunk, and returns the archive's id. */
        String end() {
            put(stem + count++, chunk.toByteArray());
            chunk.reset();
            return stem + count;
        }
    }
}
