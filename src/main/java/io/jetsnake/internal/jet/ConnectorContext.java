package io.jetsnake.internal.jet;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.Secrets;
import io.jetsnake.internal.checkpoint.Matching.Share;
import io.jetsnake.internal.checkpoint.Notes;
import io.jetsnake.internal.checkpoint.Slot;
import io.jetsnake.internal.control.JobEvents;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the Kafka connector uses of the library, for one vertex on one member. A job keeps the connector that it was
 * submitted with while its members are upgraded, so these methods stay as they are. Any thread may use them.
 */
public final class ConnectorContext {
    /** A meta-supplier's tag that says in words what its snapshots mean. A changed job gets them only if that is the same. */
    public static final String SHAPE_TAG = "jetsnake.shape";

    /** One with what a source reads, separated by commas. A changed job gets its snapshots if it still reads one of those. */
    public static final String SUBJECTS_TAG = "jetsnake.subjects";

    private final ProcessorSupplier.Context context;
    private final @Nullable CheckpointPlan plan;
    private final @Nullable Slot slot;
    private final JobEvents events;
    private final boolean isForced;
    private volatile List<String> secrets = List.of();

    public ConnectorContext(ProcessorSupplier.Context context) {
        this.context = context;
        this.events = new JobEvents(context, context.vertexName());
        this.isForced = JobGuard.isGuaranteed(context) && JobMetadata.isForced(context);
        this.plan = CheckpointPlan.of(context);
        Share share = plan == null ? null : plan.shareOf(context.vertexName());
        this.slot = share == null ? null : share.slot();
    }

    /** For a connector's vertex. The subjects are what a source reads. */
    public static ProcessorMetaSupplier vertex(
            int localParallelism, ProcessorSupplier supplier, String shape, List<String> subjects) {
        return new TaggedSupplier(
                localParallelism, supplier, Map.of(SHAPE_TAG, shape, SUBJECTS_TAG, String.join(",", subjects)));
    }

    /** What users call the vertex's state. */
    public String label() {
        return slot == null ? context.vertexName() : slot.label();
    }

    /** Names the vertex. It stays the same in later jobs that go on from this one's checkpoints. */
    public String identity() {
        return slot == null ? context.vertexName() : slot.key();
    }

    /** It is the same for all jobs that share their checkpoints. Without any, it is the job's id. */
    public long streamId() {
        return plan == null ? context.jobId() : CheckpointPlan.streamIdOf(plan.location());
    }

    /** It is higher for each execution of those jobs. Without checkpoints, it is 0. */
    public long epoch() {
        return plan == null ? 0 : plan.start();
    }

    /** A note is metadata that later jobs get with the checkpoints. It is a plain value, whose whole numbers are longs. */
    public @Nullable Object note(String key) {
        return context.isLightJob() ? null : metadata(keyOf(key));
    }

    /** The first proposal stands. */
    public <T> T computeNoteIfAbsent(String key, Supplier<T> proposal) {
        boolean isNew = note(key) == null;
        T value = computeMetadataIfAbsent(keyOf(key), proposal);
        if (isNew && slot != null) {
            keep(Notes.prefixOf(slot) + key, value);
        }
        return value;
    }

    /** Returns once every later execution is sure to see it. Throws if that cannot be, as after another job has taken over. */
    public void setNote(String key, Object value) {
        setMetadata(keyOf(key), value);
        if (slot != null) {
            keep(Notes.prefixOf(slot) + key, value);
        }
    }

    /** Does not wait for the disk, so a crash may lose it. */
    public void setNoteSoon(String key, Object value) {
        setMetadata(keyOf(key), value);
        if (slot != null) {
            MemberCheckpoints.notesOf(context).setSoon(Map.of(Notes.prefixOf(slot) + key, value));
        }
    }

    /** Returns the largest count that any execution under this job's name has given for the key, also before a fresh start. */
    public long raiseMaximum(String key, long count) {
        String lasting = Notes.LASTING + key;
        long earlier = metadata(DurableNotes.IN_METADATA + lasting) instanceof Long known ? known : 0;
        if (count > earlier) {
            if (plan != null) {
                keep(lasting, count);
            }
            setMetadata(DurableNotes.IN_METADATA + lasting, count);
        }
        return Math.max(earlier, count);
    }

    /** Values of the JDK's types that last as long as the job. The first proposal stands. */
    public <T> T computeMetadataIfAbsent(String key, Supplier<T> proposal) {
        return context.isLightJob() ? proposal.get() : JobMetadata.computeIfAbsent(context, key, proposal);
    }

    /** For a job with a processing guarantee. */
    public @Nullable Object metadata(String key) {
        return JobMetadata.of(context).get(key);
    }

    /** For a job with a processing guarantee. */
    public void setMetadata(String key, Object value) {
        JobMetadata.of(context).set(key, value);
    }

    /** Whether the user has resumed this execution in spite of lost records. */
    public boolean isForced() {
        return isForced;
    }

    /**
     * Returns a property's value with the secrets that it names in their places. From then on, {@link #mask} hides those, and
     * the whole value if the property's name is that of a secret.
     */
    public String resolve(String property, String value) {
        try {
            return Secrets.resolve("the property " + property, value, System.getenv(), this::hide);
        } catch (Failure e) {
            throw new JetException("on member " + Placements.memberOf(context) + ", " + e.getMessage());
        }
    }

    public synchronized void hide(String secret) {
        secrets = Secrets.worthMasking(
                Stream.concat(secrets.stream(), Stream.of(secret)).toList());
    }

    public String mask(String message) {
        return Secrets.mask(message, secrets);
    }

    public void inform(String message) {
        events.post(Level.INFO, mask(message));
    }

    /** Goes to the member's log and to the job's. */
    public void warn(String message) {

        events.post(Level.WARNING, mask(message));
    }

    private String keyOf(String note) {
        return slot == null ? note : DurableNotes.IN_METADATA + Notes.prefixOf(slot) + note;
    }

    private void keep(String key, Object value) {
        try {
            MemberCheckpoints.notesOf(context).set(key, value);
        } catch (Failure e) {
            throw new JetException(e.getMessage());
        }
    }
}
