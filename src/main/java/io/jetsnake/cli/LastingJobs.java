package io.jetsnake.cli;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.pipeline.Pipeline;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** Starts the named streaming jobs that outlive a command or a Python program. */
public final class LastingJobs {
    /** A source that cannot read its journal fails within moments of the start. */
    private static final int WATCH_SECONDS = 2;

    private static final int START_SECONDS = 60;

    private LastingJobs() {}

    public static void checkNameIsFree(Session session, String name) {
        Job earlier = session.hazelcast().getJet().getJob(name);
        if (earlier != null && !earlier.getStatus().isTerminal()) {
            throw Stop.mistake("a job called " + name + " is already running. Cancel it, or choose another name");
        }
    }

    /** Returns once the job has been seen running. If the caller gives up before that, the job is cancelled. */
    public static Job start(
            Session session, Pipeline pipeline, String name, ProcessingGuarantee guarantee, BooleanSupplier givenUp)
            throws Exception {
        Job job = session.submit(pipeline, () -> {
            JobConfig config = new JobConfig().setName(name).setProcessingGuarantee(guarantee);
            // Otherwise a restart before the first snapshot has a source choose its starting point anew.
            config.setRequireSnapshotBeforeProcessing(guarantee != ProcessingGuarantee.NONE);
            return config;
        });
        for (int waited = 0; waited < START_SECONDS; waited += WATCH_SECONDS) {
            try {
                job.getFuture().get(WATCH_SECONDS, SECONDS);
            } catch (TimeoutException e) {
                if (givenUp.getAsBoolean()) {
                    Session.cancel(job);
                    throw new CancellationException();
                }
                if (job.getStatus() == JobStatus.RUNNING) {
                    return job;
                }
            } catch (ExecutionException e) {
                throw new CompletionException(e.getCause());
            }
        }
        System.err.println("jetsnake: the job is submitted, but has not started yet");
        return job;
    }
}
