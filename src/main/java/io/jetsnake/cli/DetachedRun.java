package io.jetsnake.cli;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.JobStatus;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.cli.remote.EachMember;
import io.jetsnake.cli.remote.MapToMap;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of {@code run} that leave a fault-tolerant streaming job on the cluster. */
final class DetachedRun {
    /** A source that cannot read its journal fails within moments of the start. */
    private static final int WATCH_SECONDS = 2;

    private static final int START_SECONDS = 60;

    @Option(
            names = "--from-map",
            required = true,
            paramLabel = "NAME",
            description = "The map whose updates are the input. It needs an event journal.")
    private String from;

    @Option(
            names = "--to-map",
            required = true,
            paramLabel = "NAME",
            description = "Gets each result under its input's key.")
    private String to;

    @SuppressWarnings("unused") // Required, so that nobody leaves a job behind without saying so.
    @Option(names = "--detach", required = true, description = "Prints the job's id and returns.")
    private boolean detach;

    @Option(
            names = "--error-map",
            paramLabel = "NAME",
            description = "Gets the error of each bad record. Without it, one fails the job.")
    private @Nullable String errors;

    @Option(names = "--name", paramLabel = "NAME", description = "Of the job. Default: FROM-to-TO.")
    private @Nullable String name;

    void start(Session session, PythonServiceConfig config, int parallelism) throws Exception {
        if (from.equals(to) || from.equals(errors)) {
            throw Stop.mistake("the job would read its own results: --from-map needs a map of its own");
        }
        String jobName = name == null ? from + "-to-" + to : name;
        Job earlier = session.hazelcast().getJet().getJob(jobName);
        if (earlier != null && !earlier.getStatus().isTerminal()) {
            throw Stop.mistake("a job called " + jobName + " is already running. Cancel it, or choose another --name");
        }
        // A project that does not start should fail here, where somebody is watching.
        session.run(EachMember.start(config)).join();
        Job job = session.submit(
                MapToMap.pipeline(config, from, to, errors, parallelism),
                () -> new JobConfig().setName(jobName).setProcessingGuarantee(ProcessingGuarantee.EXACTLY_ONCE));
        watch(job);
        System.out.println(job.getIdString());
    }

    private void watch(Job job) throws InterruptedException {
        for (int waited = 0; waited < START_SECONDS; waited += WATCH_SECONDS) {
            try {
                job.getFuture().get(WATCH_SECONDS, TimeUnit.SECONDS);
            } catch (TimeoutException e) {
                if (job.getStatus() == JobStatus.RUNNING) {
                    return;
                }
            } catch (ExecutionException e) {
                if (Main.reasonOf(e).contains("journal")) {
                    throw Stop.failure("the map " + from + " has no event journal. Enable one in the members' "
                            + "configuration, or start them with 'jetsnake member --journal " + from + "'");
                }
                throw new CompletionException(e.getCause());
            }
        }
        System.err.println("jetsnake: the job is submitted, but has not started yet");
    }
}
