package io.jetsnake.cli;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.hazelcast.cluster.Member;
import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.JobConfigArguments;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.PythonTransforms;
import io.jetsnake.cli.remote.Lanes;
import io.jetsnake.cli.remote.Lease;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A command's hold on an embedded member or a cluster.
 *
 * @param remote whether jobs have to bring their classes
 */
public record Session(HazelcastInstance hazelcast, Resources resources, boolean remote) {
    /** A cancel waits for cleanup.sh, which by default may take five minutes. */
    public static final int CANCEL_MINUTES = 6;

    public static Session embedded(Resources resources) throws Exception {
        return embedded(Loopback.member(), resources);
    }

    public static Session embedded(Config config, Resources resources) throws Exception {
        config.setProperty("hazelcast.shutdownhook.enabled", "false");
        config.getNetworkConfig().setPort(0); // Leaves 5701 to "jetsnake member".
        return new Session(
                resources.open(
                        () -> Hazelcast.newHazelcastInstance(config),
                        member -> member.getLifecycleService().terminate()),
                resources,
                false);
    }

    /** A name that no other run has. The objects in the cluster whose names start with it are destroyed at the end. */
    public String uniqueName() throws Exception {
        return resources.open(() -> "jetsnake.run." + UUID.randomUUID(), prefix -> {
            if (hazelcast.getLifecycleService().isRunning()) {
                Lease.destroyAll(hazelcast, prefix);
            }
        });
    }

    /** It is renewed until the end. */
    public Lease lease() throws Exception {
        Lease lease = new Lease(uniqueName());
        lease.renew(hazelcast);
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        resources.open(
                () -> timer.scheduleWithFixedDelay(
                        () -> renew(lease), Lease.RENEW_SECONDS, Lease.RENEW_SECONDS, SECONDS),
                renewal -> timer.shutdownNow());
        return lease;
    }

    int dataMembers() {
        return (int) hazelcast.getCluster().getMembers().stream()
                .filter(Predicate.not(Member::isLiteMember))
                .count();
    }

    /**
     * For a job whose input would be gone after a restart, or read twice. Without auto-scaling it fails if a member dies.
     * The argument has Jet cancel it in place of a suspension or a restart, which a member's orderly shutdown is too.
     */
    public static JobConfig withoutRestarts() {
        return new JobConfig().setAutoScaling(false).setArgument(JobConfigArguments.KEY_JOB_IS_SUSPENDABLE, false);
    }

    /** Waits for a job {@link #withoutRestarts}, and throws unless it has succeeded. */
    public static void join(Job job) {
        try {
            job.join();
        } catch (CancellationException e) {
            throw Stop.failure("the job was cancelled before its end: by an operator's cancel, suspend or restart, or "
                    + "because a member shut down. It cannot go on from where it was, so run it again");
        }
    }

    /** Starts a job that ends with the command at the latest. */
    public Job run(Pipeline pipeline) throws Exception {
        return resources.open(
                () -> submit(pipeline, () -> withoutRestarts().setStoreMetricsAfterJobCompletion(true)), job -> {
                    if (hazelcast.getLifecycleService().isRunning()
                            && !job.getStatus().isTerminal()) {
                        cancel(job);
                    }
                });
    }

    /** A cluster that takes no uploads may have Jetsnake on its class path, so the job is then tried without it. */
    public Job submit(Pipeline pipeline, Supplier<JobConfig> config) throws IOException {
        try {
            return hazelcast
                    .getJet()
                    .newJob(
                            pipeline,
                            !remote
                                    ? config.get()
                                    : config.get().addJar(library().toFile()).addPackage(Lanes.class.getPackageName()));
        } catch (JetException e) {
            if (!remote || !Main.reasonOf(e).contains("setResourceUploadEnabled")) {
                throw e;
            }
            try {
                return hazelcast.getJet().newJob(pipeline, config.get());
            } catch (RuntimeException withoutUploads) {
                throw Stop.failure(
                        "resource upload is off in this cluster, so it takes only local: projects, and only if "
                                + "jetsnake.jar and jetsnake-cli.jar are on the members' class path. "
                                + Main.reasonOf(e));
            }
        }
    }

    /** Returns once the job has cleaned up after itself. */
    public static void cancel(Job job) throws Exception {
        try {
            job.cancel();
        } catch (IllegalStateException e) {
            if (!job.getStatus().isTerminal()) {
                throw Stop.failure(Main.reasonOf(e));
            }
        }
        job.getFuture().handle((done, error) -> null).get(CANCEL_MINUTES, MINUTES);
    }

    /** For an embedded member, whose jobs cannot outlive it. */
    public void cancelAll() throws Exception {
        for (Job job : hazelcast.getJet().getJobs()) {
            if (!job.getStatus().isTerminal()) {
                cancel(job);
            }
        }
    }

    /** An exception would end the renewals for good, though the cluster may be back for the next. */
    private void renew(Lease lease) {
        try {
            lease.renew(hazelcast);
        } catch (HazelcastException e) {
            System.err.println("jetsnake: the cluster does not answer: " + Main.reasonOf(e));
        }
    }

    static Path library() throws IOException {
        try {
            return Path.of(PythonTransforms.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }
}
