package io.jetsnake.client;

import com.hazelcast.cluster.Member;
import com.hazelcast.config.Config;
import com.hazelcast.core.DistributedObject;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.JetService;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.PythonTransforms;
import io.jetsnake.client.member.Queues;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.hazelcast.OffloadPool;
import io.jetsnake.internal.jet.CheckpointedJobs;
import io.jetsnake.internal.jet.StreamJobs;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A command's or a program's hold on an embedded member or a cluster. */
public final class Session {
    private static final Duration LAST_CHECKPOINT_TIME = Duration.ofSeconds(15);

    private final HazelcastInstance hazelcast;
    private final Resources resources;
    private final @Nullable ClusterClient client;
    private final String prefix = "jetsnake.run." + UUID.randomUUID() + ".";
    private final AtomicLong names = new AtomicLong();
    private final Leases leases;

    private Session(HazelcastInstance hazelcast, Resources resources, @Nullable ClusterClient client) throws Exception {
        this.hazelcast = hazelcast;
        this.resources = resources;
        this.client = client;
        this.leases = resources.open(() -> new Leases(hazelcast, prefix + "leases"), Leases::close);
    }

    public static Session embedded(Resources resources) throws Exception {
        return embedded(Loopback.member(), resources);
    }

    public static Session embedded(Config config, Resources resources) throws Exception {
        checkPlatform();
        OffloadPool.enlarge(config.setProperty("hazelcast.shutdownhook.enabled", "false"));
        config.getNetworkConfig().setPort(0); // Leaves 5701 to "jetsnake member".
        return new Session(
                resources.open(
                        () -> Hazelcast.newHazelcastInstance(config),
                        member -> member.getLifecycleService().terminate()),
                resources,
                null);
    }

    /** For before a member starts in this JVM. */
    public static void checkPlatform() {
        if (System.getProperty("os.name").startsWith("Windows")) {
            throw new UsageException(
                    "a member that runs Python needs Linux or macOS. From Windows, use a cluster: give "
                            + "its address to --cluster or to connect(). Or run this in WSL");
        }
    }

    public static Session connect(ClusterChoice cluster, Resources resources) throws Exception {
        ClusterClient client = resources.open(
                () -> new ClusterClient(cluster), opened -> opened.hazelcast().shutdown());
        return new Session(client.hazelcast(), resources, client);
    }

    /** Waits a while if the cluster is away. */
    public HazelcastInstance hazelcast() {
        if (client != null) {
            client.awaitConnection();
        }
        return hazelcast;
    }

    public Resources resources() {
        return resources;
    }

    /** Whether jobs have to bring their classes, and can outlive the session. */
    public boolean isRemote() {
        return client != null;
    }

    /** An object with a name that no other has, which is destroyed at the end. */
    public <T extends DistributedObject> T temporary(BiFunction<HazelcastInstance, String, T> opener) throws Exception {
        return resources.open(() -> opener.apply(hazelcast(), newName()), DistributedObject::destroy);
    }

    /** For a job that has this many lanes on each member for its input, and all of them or one for its results. */
    public Transport transport(int lanesPerMember, boolean keepsLanes) {
        int lanes = lanesPerMember
                * (int) hazelcast().getCluster().getMembers().stream()
                        .filter(Predicate.not(Member::isLiteMember))
                        .count();
        return new Transport(
                hazelcast, leases, new Queues(leases.named(newName()), lanesPerMember, lanes, keepsLanes ? lanes : 1));
    }

    /** Starts a job that ends with the session at the latest. */
    public Job run(Pipeline pipeline) throws Exception {
        return resources.open(
                () -> submit(
                        pipeline, List.of(), () -> JobControl.tiedToClient().setStoreMetricsAfterJobCompletion(true)),
                JobControl::cancelUnlessEnded);
    }

    /** A cluster that takes no uploads may have Jetsnake on its class path, so a job that it refuses is tried without. */
    public Job submit(Pipeline pipeline, List<Path> jars, Supplier<JobConfig> config) throws IOException {
        checkVersions();
        JetService jet = hazelcast().getJet();
        JobConfig withJars = config.get();
        if (!isRemote()) {
            return jet.newJob(
                    pipeline, jars.isEmpty() ? withJars : withJars.setClassLoaderFactory(InstalledJars.of(jars)));
        }
        jars.forEach(jar -> withJars.addJar(jar.toFile()));
        try {
            return jet.newJob(pipeline, withJars.addJar(library().toFile()).addPackage(Queues.class.getPackageName()));
        } catch (JetException e) {
            if (!StreamJobs.isUploadRefusal(e)) {
                throw e;
            }
            try {
                return jet.newJob(pipeline, config.get());
            } catch (RuntimeException withoutUploads) {
                throw new RunFailedException(
                        "the cluster refuses the job. If resource upload is off there, it takes only local: projects, and only if "
                                + "jetsnake.jar and jetsnake-cli.jar are on the members' class path. "
                                + Failures.describe(e));
            }
        }
    }

    /** Throws unless the members can take this client's jobs. */
    public void checkVersions() {
        Versions.checkCanSubmitTo(hazelcast());
    }

    /** For an embedded member, whose jobs cannot outlive it. A stream that can take a last checkpoint in time does. */
    public void endAll() {
        for (Job job : hazelcast.getJet().getJobs()) {
            try {
                boolean isLive = job.getStatus() == JobStatus.RUNNING || job.getStatus() == JobStatus.SUSPENDED;
                if (isLive && CheckpointedJobs.takesCheckpoints(hazelcast, job)) {
                    CheckpointedJobs.stop(hazelcast, job, LAST_CHECKPOINT_TIME);
                }
            } catch (Failure e) {
                System.err.println("jetsnake: the job " + job.getName()
                        + " has no last checkpoint, and will go on from the one before: " + e.getMessage());
            }
            if (!job.getStatus().isTerminal()) {
                JobControl.cancel(job);
            }
        }
    }

    public static Path library() throws IOException {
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

    private String newName() {
        return prefix + names.incrementAndGet();
    }
}
