package io.jetsnake.internal.jet;

import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.map.IMap;
import com.hazelcast.partition.PartitionService;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Keeps a job from starting on members that were cut off from their cluster, or have lost some of its data. Their snapshot may
 * be older than the job's output, and if the job's record is among the losses, Jet starts it from nothing.
 *
 * <p>Jet's own protection counts members, so it would also stop a cluster that has shrunk in order, or one of two.
 */
final class SplitBrainGuard {
    /** The job has an entry with this prefix in each partition, so that the loss of any partition shows. */
    private static final String MARK = "jetsnake.partition.1.";

    /** Holds the reason. It stays, since the rest of the cluster may yet be merged into this side, and lose its own data. */
    private static final String REFUSAL = "jetsnake.refusal.1";

    private static final String ADVICE =
            " If the other members still run the job, restart this member. If not, submit the"
                    + " job anew, or go on from the snapshot that is left with 'jetsnake resume --force', which may repeat output";

    private static final String ADVICE_WITH_CHECKPOINTS =
            " If the other members still run the job, restart this member. If"
                    + " not, cancel the job and start it again, and it goes on exactly from its last checkpoint";

    private SplitBrainGuard() {}

    /** For the coordinator, before an execution. Returns why the job must not start, if it must not. */
    static Optional<String> refusal(ProcessorMetaSupplier.Context context) {
        IMap<String, Object> metadata = JobMetadata.of(context);
        Set<String> keys = keyInEachPartition(context.hazelcastInstance().getPartitionService());
        Map<String, Object> marks = metadata.getAll(keys);
        boolean wasLeftBehind = PauseDetector.wasLeftBehind(context);
        if (JobMetadata.isForced(context)) {
            metadata.delete(REFUSAL);
            mark(metadata, keys);
        } else if (wasLeftBehind) {
            metadata.set(REFUSAL, "this member stood still for so long that the others may have gone on without it.");
        } else if (!marks.containsValue(true)) {
            mark(metadata, keys);
        } else if (marks.size() < keys.size()) {
            metadata.set(
                    REFUSAL,
                    "the members have lost a part of the job's data, as happens when several die at once, or"
                            + " these are cut off from the rest.");
        }
        CheckpointPlan plan = CheckpointPlan.latest(context.hazelcastInstance(), context.jobId());
        String advice = plan == null || plan.isInMemory() ? ADVICE : ADVICE_WITH_CHECKPOINTS;
        return Optional.ofNullable(metadata.get(REFUSAL))
                .map(reason -> "The job cannot go on exactly: " + reason + advice);
    }

    /** In two rounds, so that one mark of the second shows that all have been there. */
    private static void mark(IMap<String, Object> metadata, Set<String> keys) {
        for (Object round : List.of(false, true)) {
            metadata.setAll(keys.stream().collect(Collectors.toMap(key -> key, key -> round)));
        }
    }

    private static Set<String> keyInEachPartition(PartitionService partitions) {
        Map<Integer, String> keys = new HashMap<>();
        for (int number = 0, count = partitions.getPartitions().size(); keys.size() < count; number++) {
            keys.putIfAbsent(partitions.getPartition(MARK + number).getPartitionId(), MARK + number);
        }
        return Set.copyOf(keys.values());
    }
}
