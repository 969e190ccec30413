package io.jetsnake.cli;

import static java.util.concurrent.TimeUnit.MINUTES;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.PythonTransforms;
import io.jetsnake.cli.remote.Lanes;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A command's hold on an embedded member or a cluster.
 *
 * @param remote whether jobs have to bring their classes
 */
public record Session(HazelcastInstance hazelcast, Resources resources, boolean remote) {
    /** A cancel waits for cleanup.sh, which by default may take five minutes. */
    private static final int CANCEL_MINUTES = 6;

    public static Session embedded(Resources resources) throws Exception {
        var config = Loopback.member().setProperty("hazelcast.shutdownhook.enabled", "false");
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
                hazelcast.getDistributedObjects().stream()
                        .filter(object -> object.getName().startsWith(prefix))
                        .forEach(object -> object.destroy());
            }
        });
    }

    int dataMembers() {
        return (int) hazelcast.getCluster().getMembers().stream()
                .filter(Predicate.not(Member::isLiteMember))
                .count();
    }

    /** Starts a job that ends with the command at the latest. It is not restarted, since its input would be gone. */
    public Job run(Pipeline pipeline) throws Exception {
        return resources.open(
                () -> submit(
                        pipeline, () -> new JobConfig().setAutoScaling(false).setStoreMetricsAfterJobCompletion(true)),
                job -> {
                    if (hazelcast.getLifecycleService().isRunning()
                            && !job.getStatus().isTerminal()) {
                        cancel(job);
                    }
                });
    }

    /** A cluster that takes no uploads may have Jetsnake on its class path, so the job is then tried without it. */
    Job submit(Pipeline pipeline, Supplier<JobConfig> config) throws IOException {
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
