package io.jetsnake.internal.jet;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.core.JobStatus;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.checkpoint.CheckpointPaths;
import io.jetsnake.internal.checkpoint.Claimant;
import io.jetsnake.internal.checkpoint.Matching;
import io.jetsnake.internal.checkpoint.Slot;
import io.jetsnake.internal.checkpoint.StartOptions;
import io.jetsnake.internal.checkpoint.Takeover;
import io.jetsnake.internal.versions.VersionStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a member or a client does with a job that takes checkpoints. A method that cannot do its work throws a {@link Failure}. */
public final class CheckpointedJobs {
    private static final Duration POLL = Duration.ofMillis(20);

    /** A job that takes longer to read its checkpoint tells of a refusal as of any later failure. */
    private static final Duration ADMISSION_WAIT = Duration.ofMinutes(1);

    /** One checkpoint, in the folder of its stream. */
    public record Taken(String location, long number, Instant time) {}

    private CheckpointedJobs() {}

    /** For the config of a job whose pipeline is planned with these options. */
    public static JobConfig mark(JobConfig config, StartOptions options) {
        return config.setArgument(CheckpointPlan.ROOT, options.root());
    }

    public static boolean takesCheckpoints(HazelcastInstance hazelcast, Job job) {
        return planOf(hazelcast, job) != null;
    }

    /** Says in a few sentences what the job's latest execution has started from. It is empty without checkpoints. */
    public static String noticeOf(HazelcastInstance hazelcast, Job job) {
        CheckpointPlan plan = planOf(hazelcast, job);
        return plan == null ? "" : plan.notice();
    }

    /** The checkpoint that the job's latest execution has started from, if there was one. */
    public static @Nullable Taken resumedFrom(HazelcastInstance hazelcast, Job job) {
        CheckpointPlan plan = planOf(hazelcast, job);
        return plan == null ? null : taken(plan, plan.resumed(), plan.resumedMillis());
    }

    /** Returns once all members have read their state. A job that its checkpoints refuse is cancelled, which frees its name. */
    public static void awaitAdmission(HazelcastInstance hazelcast, Job job, BooleanSupplier givenUp) {
        Deadline.holdsWithin(ADMISSION_WAIT, POLL, () -> {
            CheckpointPlan plan = CheckpointPlan.latest(hazelcast, job.getId());
            JobStatus status = job.getStatus();
            return givenUp.getAsBoolean()
                    || (status != JobStatus.NOT_RUNNING && status != JobStatus.STARTING)
                    || (plan != null && (plan.isInMemory() || PartReports.areAllReady(hazelcast, job.getId(), plan)));
        });
        if (JobMetadata.of(hazelcast, job.getId()).get(CheckpointPlan.REFUSAL) instanceof String refusal) {
            JobStops.cancel(job);
            throw new Failure(refusal);
        }
    }

    /**
     * Ends the job with a last checkpoint, and returns that. If the checkpoint fails, the job stays suspended. One that a failure
     * has suspended ends with the checkpoint that it has, which is null if it has none.
     */
    public static @Nullable Taken stop(HazelcastInstance hazelcast, Job job, Duration patience) {
        if (job.isLightJob() || !CheckpointPlan.isWantedBy(job.getConfig())) {
            throw inMemory();
        }
        if (job.getStatus().isTerminal()) {
            throw new Failure("the job has ended already");
        }
        CheckpointPlan before = CheckpointPlan.latest(hazelcast, job.getId());
        if (before != null && before.isInMemory()) {
            throw inMemory();
        }
        boolean wasRunning = job.getStatus() != JobStatus.SUSPENDED;
        JobStops.suspend(job, patience);
        CheckpointPlan plan = CheckpointPlan.latest(hazelcast, job.getId());
        if (plan != null && plan.isInMemory()) {
            throw inMemory();
        }
        PartReports.Verdict verdict = plan == null ? null : PartReports.lastVerdict(hazelcast, job.getId(), plan);
        if (wasRunning && verdict != null && verdict.id().isEmpty()) {
            throw new Failure("the job's last checkpoint has failed, so it is only suspended: " + verdict.failure()
                    + ". Resume it, or stop it again to end it with the checkpoint before");
        }
        if (!(wasRunning && verdict != null)
                && JobMetadata.of(hazelcast, job.getId()).containsKey(VersionStore.UNSAVED)) {
            throw new Failure("the job " + job.getName()
                    + " cannot be stopped or replaced yet. It was updated while it was suspended, and no checkpoint has that yet. Resume it first,"
                    + " or cancel it to give the update up");
        }
        JobStops.cancel(job);
        return plan == null
                ? null
                : verdict == null
                        ? taken(plan, plan.resumed(), plan.resumedMillis())
                        : taken(plan, verdict.number(), verdict.millis());
    }

    /** Ends a job so that another can take its name and its state. If that one could not, this job goes on. */
    public static void giveWay(
            HazelcastInstance hazelcast, Job job, StartOptions options, Supplier<List<Claimant>> claimants) {
        CheckpointPlan plan = planOf(hazelcast, job);
        boolean needsItsState = !options.isFresh() && !options.namesCheckpoint();
        String root = job.getConfig().getArgument(CheckpointPlan.ROOT);
        boolean hasNeverRun =
                job.getStatus() == JobStatus.SUSPENDED && CheckpointPlan.latest(hazelcast, job.getId()) == null;
        if (needsItsState && (root == null || (plan == null && !hasNeverRun))) {
            throw new Failure(
                    "the job that runs under this name has no checkpoints, so its state would be lost. To accept"
                            + " that, add " + options.advice().fresh());
        }
        if (plan == null) {
            JobStops.cancel(job);
            return;
        }
        String name = String.valueOf(job.getName());
        if (needsItsState
                && !options.root().equals(root)
                && !CheckpointPaths.of(options.root(), name).equals(plan.location())) {
            throw new Failure("the job that runs under this name has its checkpoints in " + plan.location()
                    + ". Give the new one the same directory, or add "
                    + options.advice().fresh());
        }
        if (needsItsState) {
            checkFits(plan, options, claimants.get());
        } else {
            JobMetadata.of(hazelcast, job.getId())
                    .delete(VersionStore.UNSAVED); // The new job would not get the update anyway.
        }
        stop(hazelcast, job, JobStops.MAX_SUSPENSION_TIME);
    }

    /** The checkpoint is yet to be taken, so every step and source counts as having state. */
    private static void checkFits(CheckpointPlan plan, StartOptions options, List<Claimant> claimants) {
        List<Slot> slots = plan.shares().stream()
                .map(Matching.Share::slot)
                .map(slot -> switch (slot.owner().kind()) {
                    case STEP, SOURCE -> slot.holding(1, 1, Map.of());
                    default -> slot;
                })
                .toList();
        try {
            Matching.of(slots, claimants, options.dropped(), new Matching.Circumstances(true, true, options.advice()));
        } catch (Failure e) {
            throw Takeover.refusal(e, "the state of the job that runs, which goes on as it is", options.advice());
        }
    }

    private static @Nullable CheckpointPlan planOf(HazelcastInstance hazelcast, Job job) {
        CheckpointPlan plan =
                job.isLightJob() || job.getStatus().isTerminal() ? null : CheckpointPlan.latest(hazelcast, job.getId());
        return plan == null || plan.isInMemory() ? null : plan;
    }

    private static @Nullable Taken taken(CheckpointPlan plan, long number, long millis) {
        return number == 0 ? null : new Taken(plan.location(), number, Instant.ofEpochMilli(millis));
    }

    private static Failure inMemory() {
        return new Failure("the job takes no checkpoints, so its state would end with it. Suspend it, or cancel it");
    }
}
