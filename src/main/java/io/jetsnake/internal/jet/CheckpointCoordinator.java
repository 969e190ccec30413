package io.jetsnake.internal.jet;

import com.hazelcast.cluster.Address;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.map.IMap;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.checkpoint.CheckpointFiles;
import io.jetsnake.internal.checkpoint.CheckpointPaths;
import io.jetsnake.internal.checkpoint.Claimant;
import io.jetsnake.internal.checkpoint.Manifest;
import io.jetsnake.internal.checkpoint.Matching.Share;
import io.jetsnake.internal.checkpoint.StartOptions;
import io.jetsnake.internal.checkpoint.Takeover;
import io.jetsnake.internal.control.JobEvents;
import io.jetsnake.internal.hazelcast.OffloadPool;
import io.jetsnake.internal.hazelcast.SnapshotCodec;
import java.io.Serial;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The vertex that takes a job's checkpoints, on its coordinator. Before each execution it takes the directory, decides who gets
 * which state, and publishes that as a {@link CheckpointPlan}. Jobs store it.
 */
public final class CheckpointCoordinator implements ProcessorMetaSupplier {
    @Serial
    private static final long serialVersionUID = 1L;

    /** The last execution that is known to have taken the directory, or 0, and then those that have tried since. */
    private static final String ATTEMPTS = "jetsnake.checkpoints.attempts.1";

    private final StartOptions options;
    private final List<Claimant> claimants;

    private transient @Nullable JobGuard guard;
    private transient @Nullable CompletableFuture<Void> ended;

    public CheckpointCoordinator(StartOptions options, List<Claimant> claimants) {
        this.options = options;
        this.claimants = claimants;
    }

    @Override
    public int preferredLocalParallelism() {
        return 1;
    }

    @Override
    public synchronized void init(Context context) {
        CompletableFuture<Void> end = new CompletableFuture<>();
        ended = end;
        new StartNotice(context).relayTermination(end);
        guard = JobGuard.claim(context);
        if (guard != null) {
            guard.admit();
        }
        JobMetadata.of(context).delete(CheckpointPlan.REFUSAL);
        try {
            CheckpointPlan before = CheckpointPlan.latest(context.hazelcastInstance(), context.jobId());
            String location = CheckpointPlan.locationOf(context);
            if (before == null ? location.equals(CheckpointPaths.MEMORY) : before.isInMemory()) {
                stayInMemory(context);
            } else {
                OffloadPool.block(context.hazelcastInstance(), () -> takeOver(context, before == null));
            }
        } catch (Failure | IllegalArgumentException e) {
            throw MemberCheckpoints.refusal(context, String.valueOf(e.getMessage()));
        }
    }

    @Override
    public Function<? super Address, ? extends ProcessorSupplier> get(List<Address> addresses) {
        return address -> new CheckpointSupplier(options.advice());
    }

    @Override
    public synchronized void close(@Nullable Throwable error) {
        if (ended != null) {
            ended.complete(null);
        }
        if (guard != null) {
            guard.executionEnded(error);
        }
    }

    private void stayInMemory(Context context) {
        if (options.namesCheckpoint()) {
            throw new Failure("the members keep snapshots in memory only, so the job cannot start from a checkpoint");
        }
        new CheckpointPlan(context.executionId(), context.memberCount(), CheckpointPaths.MEMORY, 0, List.of(), "", 0, 0)
                .publish(context);
    }

    private void takeOver(Context context, boolean isFirst) {
        IMap<String, Object> metadata = JobMetadata.of(context);
        List<Long> attempts = new ArrayList<>();
        ((List<?>) metadata.getOrDefault(ATTEMPTS, List.of(0L))).forEach(each -> attempts.add((Long) each));
        attempts.add(context.executionId());
        metadata.set(ATTEMPTS, attempts);
        Takeover.Request request = new Takeover.Request(
                CheckpointPlan.rootOf(context),
                options,
                claimants,
                SnapshotCodec.clusterIdOf(context.hazelcastInstance()),
                context.jobId(),
                context.executionId(),
                context.jobConfig().getSnapshotIntervalMillis(),
                attempts,
                attempts.get(0) != 0,
                JobMetadata.isForced(context));
        List<String> remarks = new ArrayList<>();
        try (CheckpointDisk disk = new CheckpointDisk(context, options.advice())) {
            CheckpointFiles files = disk.files();
            Takeover.Result taken = disk.awaitAtStart(() -> Takeover.of(files, request));
            metadata.set(ATTEMPTS, new ArrayList<>(List.of(context.executionId())));
            DurableNotes.load(metadata, taken.notes(), taken.isOwn());
            Manifest base = taken.start().checkpoint();
            if (isFirst && !options.from().isEmpty()) {
                remarks.add("That is the checkpoint which it was given, from " + options.from() + ".");
            }
            remarks.addAll(taken.matching().remarks());
            for (Share share : taken.isOwn() && !isFirst
                    ? List.<Share>of()
                    : taken.matching().shares()) {
                disk.awaitAtStart(() -> remarks.addAll(StageAgreements.restore(metadata, share, files)));
            }
            String notice = "The stream '" + context.jobConfig().getName() + "' "
                    + (base == null
                            ? "starts anew, with its checkpoints in " + files.location() + "."
                            : "goes on from its checkpoint " + base.number() + " of "
                                    + base.time().truncatedTo(ChronoUnit.SECONDS) + " in " + files.location() + ".")
                    + remarks.stream().map(remark -> " " + remark).reduce("", String::concat);
            new CheckpointPlan(
                            context.executionId(),
                            context.memberCount(),
                            files.location(),
                            taken.start().number(),
                            taken.matching().shares(),
                            notice,
                            base == null ? 0 : base.number(),
                            base == null ? 0 : base.time().toEpochMilli())
                    .publish(context);
            new JobEvents(context, "job").inform(notice);
        }
    }
}
