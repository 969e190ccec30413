package io.jetsnake.internal.jet;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import io.jetsnake.internal.Sha256;
import io.jetsnake.internal.checkpoint.CheckpointPaths;
import io.jetsnake.internal.checkpoint.Document;
import io.jetsnake.internal.checkpoint.Matching.Share;
import io.jetsnake.internal.checkpoint.Slot;
import io.jetsnake.internal.codec.Pickles;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the coordinator has decided for one execution of a job with checkpoints. Members and clients find the latest in the job's
 * metadata, as a pickled dict.
 *
 * @param location of the checkpoints as the coordinator sees them, or {@link CheckpointPaths#MEMORY}
 * @param start the number of the execution's start record
 * @param shares in the order of their slots
 * @param notice says what the execution starts from
 * @param resumed the number of that checkpoint, or 0
 */
public record CheckpointPlan(
        long execution,
        int members,
        String location,
        long start,
        List<Share> shares,
        String notice,
        long resumed,
        long resumedMillis) {

    /** The job's argument with the root that it was given, which is empty for the members' own. Other jobs have none. */
    static final String ROOT = "jetsnake.checkpoints.1";

    /** Holds why the job's checkpoints have kept it from starting. */
    static final String REFUSAL = "jetsnake.checkpoints.refusal.1";

    private static final String KEY = "jetsnake.checkpoints.plan.1";

    static boolean isWantedBy(JobConfig config) {
        return config.getArgument(ROOT) != null;
    }

    /** For a supplier or a processor. It is null if the job's snapshots are in memory. */
    static @Nullable CheckpointPlan of(ProcessorMetaSupplier.Context context) {
        if (!isWantedBy(context.jobConfig())) {
            return null;
        }
        CheckpointPlan plan = latest(context.hazelcastInstance(), context.jobId());
        if (plan == null || plan.execution != context.executionId()) {
            throw new JetException("The cluster does not know where the job's checkpoints are. Resume the job. If its"
                    + " JobConfig was that of another job, submit it with a new one");
        }
        return plan.isInMemory() ? null : plan;
    }

    /** Null before the job's first execution, and for a job that was not submitted with checkpoints. */
    static @Nullable CheckpointPlan latest(HazelcastInstance hazelcast, long jobId) {
        if (!(JobMetadata.of(hazelcast, jobId).get(KEY) instanceof byte[] pickle)) {
            return null;
        }
        Document stored = Document.read(ByteBuffer.wrap(pickle));
        return new CheckpointPlan(
                stored.number("execution"),
                (int) stored.number("members"),
                stored.text("location"),
                stored.number("start"),
                stored.documents(
                        "shares",
                        share -> new Share(
                                share.text("vertex"),
                                Slot.read(share.document("slot")),
                                (int) share.number("restored"),
                                share.flag("seeds"))),
                stored.text("notice"),
                stored.number("resumed"),
                stored.number("resumed_time"));
    }

    /** As this member sees it, for a job that was submitted with checkpoints. */
    static String rootOf(ProcessorMetaSupplier.Context context) {
        return rootOf(
                context.hazelcastInstance(),
                Objects.requireNonNull(context.jobConfig().getArgument(ROOT)));
    }

    /** The one that a job has given, or if that is empty, the member's own. */
    static String rootOf(HazelcastInstance member, String given) {
        return given.isEmpty()
                ? CheckpointPaths.ofMember(member.getConfig()::getProperty, CheckpointPaths.DEFAULT)
                : given;
    }

    /** As this member sees it, for a job that was submitted with checkpoints. */
    static String locationOf(ProcessorMetaSupplier.Context context) {
        String root = rootOf(context);
        return root.equals(CheckpointPaths.MEMORY)
                ? root
                : CheckpointPaths.of(root, context.jobConfig().getName());
    }

    /** For the coordinator. It is the same for all jobs that share their checkpoints, and null for a job without any. */
    public static @Nullable Long streamIdOf(ProcessorMetaSupplier.Context context) {
        String location = isWantedBy(context.jobConfig()) ? locationOf(context) : CheckpointPaths.MEMORY;
        return location.equals(CheckpointPaths.MEMORY) ? null : streamIdOf(location);
    }

    static long streamIdOf(String location) {
        return ByteBuffer.wrap(Sha256.newDigest().digest(location.getBytes(StandardCharsets.UTF_8)))
                        .getLong()
                >>> 1;
    }

    boolean isInMemory() {
        return location.equals(CheckpointPaths.MEMORY);
    }

    /** The index of the vertex's slot, or -1. */
    int indexOf(String vertex) {
        return shares.stream().map(Share::vertex).toList().indexOf(vertex);
    }

    @Nullable
    Share shareOf(String vertex) {
        return indexOf(vertex) < 0 ? null : shares.get(indexOf(vertex));
    }

    void publish(ProcessorMetaSupplier.Context context) {
        List<Map<String, Object>> stored = shares.stream()
                .map(share -> Map.of(
                        "vertex", share.vertex(),
                        "slot", share.slot().holding(0, 0, Map.of()).stored(),
                        "restored", share.restored(),
                        "seeds", share.seeds()))
                .toList();
        Map<String, Object> fields = Map.of(
                "execution", execution,
                "members", members,
                "location", location,
                "start", start,
                "shares", stored,
                "notice", notice,
                "resumed", resumed,
                "resumed_time", resumedMillis);
        JobMetadata.of(context).set(KEY, Pickles.of(fields));
    }
}
