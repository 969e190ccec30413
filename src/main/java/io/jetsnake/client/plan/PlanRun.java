package io.jetsnake.client.plan;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.client.Failures;
import io.jetsnake.client.JobControl;
import io.jetsnake.client.JobLifecycle;
import io.jetsnake.client.RunFailedException;
import io.jetsnake.client.Session;
import io.jetsnake.client.Transport;
import io.jetsnake.client.UsageException;
import io.jetsnake.client.member.OutputFolder;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.checkpoint.CheckpointPaths;
import io.jetsnake.internal.dag.CheckpointedStart;
import io.jetsnake.internal.jet.StreamJobs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Runs one {@link Plan}, as a job that ends with this or as one that stays. */
public final class PlanRun {
    private static final String BATCHES = "jetsnake.parcels"; // Jobs store this name.
    private static final Duration TICK = Duration.ofMillis(10);

    private final Session session;
    private final Plan plan;
    private final Transport transport;
    private final PlanCompiler compiled;
    private final List<Job> jobs = new ArrayList<>();
    private boolean hasHiddenOutput;

    /** @param detached whether it is for {@link #detach}, so that a stage which cannot start should fail while somebody is watching */
    public PlanRun(Session session, Plan plan, boolean detached) {
        this.session = session;
        this.plan = plan;
        this.transport = session.transport(1, false);
        try {
            this.compiled = new PlanCompiler(plan, transport, detached);
        } catch (RuntimeException e) {
            transport.close();
            throw e;
        }
    }

    /** Whether Jet's own counts of the job's items are not those of the user's. */
    public static boolean hasBatches(Job job) {
        return !job.isLightJob() && Boolean.TRUE.equals(job.getConfig().getArgument(BATCHES));
    }

    public Transport transport() {
        return transport;
    }

    /** Starts the job, after its checks. If the caller gives up meanwhile, this throws. */
    public Job start(BooleanSupplier givenUp) throws IOException {
        check(givenUp);
        hasHiddenOutput = plan.has("folder");
        return submit(compiled.pipeline(), jars(List.of()));
    }

    /** For when the job has succeeded. Makes its files appear. */
    public void commit() throws IOException {
        if (hasHiddenOutput) {
            JobControl.join(submit(compiled.folders(OutputFolder.Step.COMMIT), List.of()));
        }
        hasHiddenOutput = false;
    }

    /** Like {@link #start} for a named job that stays. Returns once it runs. */
    public Job detach(Launch launch, BooleanSupplier givenUp) throws Exception {
        if (!launch.replaces()) {
            checkNameIsFree(launch);
        }
        check(givenUp);
        CheckpointedStart start = new CheckpointedStart(session.hazelcast(), compiled.pipeline(), launch.options());
        List<Path> jars = jars(List.of(launch.options().root(), launch.options().from()));
        try {
            if (launch.replaces()) {
                session.checkVersions();
                start.replace(launch.name());
            }
            Job job = start.submit(
                    () -> session.submit(compiled.pipeline(), jars, () -> start.configure(configOf(launch))), givenUp);
            JobLifecycle.awaitFirstStart(session.hazelcast(), job, givenUp);
            return job;
        } catch (Failure | RunFailedException e) {
            throw new RunFailedException(start.explain(e));
        }
    }

    /** Returns once the jobs that do not stay have ended and cleaned up. */
    public synchronized void close() throws Exception {
        try (transport) {
            for (Job job : jobs) {
                JobControl.cancelUnlessEnded(job);
            }
            if (hasHiddenOutput) {
                discardOutput();
            }
        }
    }

    private JobConfig configOf(Launch launch) {
        JobConfig config = new JobConfig()
                .setName(launch.name())
                .setProcessingGuarantee(launch.guarantee())
                .setSnapshotIntervalMillis(launch.snapshotMillis())
                .setStoreMetricsAfterJobCompletion(true);
        return launch.guarantee() == ProcessingGuarantee.NONE
                ? config
                : StreamJobs.keepingState(compiled.pipeline(), config);
    }

    private void checkNameIsFree(Launch launch) {
        String name = launch.name();
        Job earlier = session.hazelcast().getJet().getJob(name);
        JobStatus status = earlier == null ? JobStatus.COMPLETED : earlier.getStatus();
        if (!status.isTerminal()) {
            String remedy =
                    status == JobStatus.SUSPENDED ? "suspended. Resume it, cancel it" : "already running. Cancel it";
            throw new UsageException("a job called " + name + " is " + remedy + ", replace it with "
                    + launch.options().advice().replace() + ", or choose another name");
        }
    }

    /** What is left stays hidden, so the reason that the job has failed matters more. */
    private void discardOutput() throws IOException {
        try {
            JobControl.hasEndedWithin(
                    submit(compiled.folders(OutputFolder.Step.DISCARD), List.of()), Duration.ofMinutes(1));
        } catch (RuntimeException e) {
            System.err.println("jetsnake: the job's unfinished files could not be removed: " + Failures.describe(e));
        }
    }

    /** What the job needs besides the library, if it has checkpoints in these places. */
    private List<Path> jars(List<String> checkpoints) throws IOException {
        List<Path> jars = new ArrayList<>();
        if (plan.has("read_files", "write_csv") && session.isRemote()) {
            jars.add(Session.library().resolveSibling("jetsnake-cli.jar"));
        }
        if (plan.has("read_kafka", "write_kafka")) {
            try (Stream<Path> files = Files.list(Session.library().resolveSibling("lib/kafka"))) {
                files.filter(file -> file.toString().endsWith(".jar")).sorted().forEach(jars::add);
            }
        }
        Stream<String> read = plan.nodes().stream()
                .filter(node -> node.text("kind").equals("read_state"))
                .flatMap(node -> Stream.of(node.text("root"), node.text("from")));
        if (session.isRemote() && Stream.concat(checkpoints.stream(), read).anyMatch(CheckpointPaths::isS3)) {
            List<Path> names = jars.stream().map(Path::getFileName).toList();
            CheckpointPaths.s3Jars().stream()
                    .filter(jar -> !names.contains(jar.getFileName()))
                    .forEach(jars::add);
        }
        return jars;
    }

    private void check(BooleanSupplier givenUp) throws IOException {
        if (!compiled.checks().isEmpty()) {
            Job job = submit(compiled.checks(), List.of());
            while (!JobControl.hasEndedWithin(job, TICK)) {
                if (givenUp.getAsBoolean()) {
                    throw new CancellationException();
                }
            }
            JobControl.join(job);
        }
    }

    private synchronized Job submit(Pipeline pipeline, List<Path> jars) throws IOException {
        Job job = session.submit(
                pipeline,
                jars,
                () -> JobControl.tiedToClient()
                        .setArgument(BATCHES, plan.hasBatches())
                        .setStoreMetricsAfterJobCompletion(true));
        jobs.add(job);
        return job;
    }
}
