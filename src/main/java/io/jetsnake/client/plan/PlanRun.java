package io.jetsnake.client.plan;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.client.DetachedJobs;
import io.jetsnake.client.JobControl;
import io.jetsnake.client.Session;
import io.jetsnake.client.Transport;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/** Runs one {@link Plan}, as a job that ends with this or as one that stays. */
public final class PlanRun {
    private static final String PARCELS = "jetsnake.parcels";
    private static final Duration TICK = Duration.ofMillis(10);

    private final Session session;
    private final Plan plan;
    private final Transport transport;
    private final PlanCompiler compiled;
    private final List<Job> jobs = new ArrayList<>();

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
    public static boolean hasParcels(Job job) {
        return !job.isLightJob() && Boolean.TRUE.equals(job.getConfig().getArgument(PARCELS));
    }

    public Transport transport() {
        return transport;
    }

    /** Starts the job, after its checks. If the caller gives up meanwhile, this throws. */
    public Job start(BooleanSupplier givenUp) throws IOException {
        check(givenUp);
        return submit(compiled.pipeline());
    }

    /** Like {@link #start} for a named job that stays. Returns once it runs. */
    public Job detach(String name, ProcessingGuarantee guarantee, BooleanSupplier givenUp) throws Exception {
        DetachedJobs.checkNameIsFree(session, name);
        check(givenUp);
        return DetachedJobs.start(session, compiled.pipeline(), name, guarantee, givenUp);
    }

    /** Returns once the jobs that do not stay have ended and cleaned up. */
    public synchronized void close() throws Exception {
        try (transport) {
            for (Job job : jobs) {
                JobControl.cancelUnlessEnded(job);
            }
        }
    }

    private void check(BooleanSupplier givenUp) throws IOException {
        if (!compiled.checks().isEmpty()) {
            Job job = submit(compiled.checks());
            while (!JobControl.hasEndedWithin(job, TICK)) {
                if (givenUp.getAsBoolean()) {
                    throw new CancellationException();
                }
            }
            JobControl.join(job);
        }
    }

    private synchronized Job submit(Pipeline pipeline) throws IOException {
        Job job = session.submit(pipeline, () -> JobControl.tiedToClient().setArgument(PARCELS, plan.hasParcels()));
        jobs.add(job);
        return job;
    }
}
