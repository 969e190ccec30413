package io.jetsnake.client.gateway;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.JetService;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.Util;
import com.hazelcast.jet.core.JobNotFoundException;
import io.jetsnake.Checkpoint;
import io.jetsnake.PythonJobs;
import io.jetsnake.client.Failures;
import io.jetsnake.client.JobControl;
import io.jetsnake.client.JobLifecycle;
import io.jetsnake.client.JobLog;
import io.jetsnake.client.KeyStates;
import io.jetsnake.client.RunFailedException;
import io.jetsnake.client.Session;
import io.jetsnake.client.plan.Launch;
import io.jetsnake.client.plan.PlanDocument;
import io.jetsnake.client.plan.PlanRun;
import io.jetsnake.internal.jet.StreamJobs;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What one {@code jetsnake.connect()} holds: a member or a client, and the actions that are under way. */
public final class Driver {
    private final Session session;
    private final String secret;
    private final Set<Action> actions = ConcurrentHashMap.newKeySet();

    Driver(Session session, String secret) throws Exception {
        this.session = session;
        this.secret = secret;
        session.resources().open(() -> this, Driver::endJobs);
    }

    public HazelcastInstance hazelcast() {
        return session.hazelcast();
    }

    public boolean isRemote() {
        return session.isRemote();
    }

    /** Runs a job that ends with the action, which ends with the job's id. Returns the port that Python is to connect to. */
    public int run(byte[] plan) throws IOException {
        return begin(new PlanRun(session, PlanDocument.plan(plan), false), Action::runToEnd);
    }

    /** Starts a job that stays. The action ends, with the job's id, once the job runs. */
    public int start(byte[] plan, byte[] how) throws IOException {
        Launch launch = PlanDocument.launch(how);
        PlanRun run = new PlanRun(session, PlanDocument.plan(plan), true);
        return begin(run, action -> run.detach(launch, action::isCancelled).getIdString());
    }

    public @Nullable Job job(String nameOrId) {
        long id = Util.idFromString(nameOrId);
        Job named = StreamJobs.named(hazelcast(), nameOrId);
        return named != null || id == -1 ? named : hazelcast().getJet().getJob(id);
    }

    /** Saves the search for a name, which asks every partition. */
    public @Nullable Job jobWithId(String id) {
        return hazelcast().getJet().getJob(Util.idFromString(id));
    }

    public String statusOf(Job job) {
        return JobControl.statusOf(current(job));
    }

    /** For a job that has failed. */
    public String failureOf(Job job) {
        return current(job)
                .getFuture()
                .handle((done, error) -> Failures.forPython(error))
                .join();
    }

    /** Whether the job has ended, or a failure has suspended it. */
    public boolean hasStopped(Job job) {
        return JobLifecycle.hasStopped(current(job));
    }

    public void throwIfSuspendedByFailure(Job job) {
        JobLifecycle.throwIfSuspendedByFailure(current(job));
    }

    public void suspend(Job job) {
        JobLifecycle.suspend(current(job));
    }

    public void resume(Job job, boolean force) {
        JobLifecycle.resume(hazelcast(), current(job), force);
    }

    public @Nullable Checkpoint stop(Job job) {
        return PythonJobs.stop(hazelcast(), current(job)).orElse(null);
    }

    public @Nullable Checkpoint resumedFrom(Job job) {
        return PythonJobs.resumedFrom(hazelcast(), current(job)).orElse(null);
    }

    public String noticeOf(Job job) {
        return JobLifecycle.noticeOf(hazelcast(), current(job));
    }

    public byte[] stateOf(Job job, @Nullable String stage, byte[] key) {
        return KeyStates.asPickle(hazelcast(), current(job), stage, key);
    }

    public StageHandle stageOf(Job job, @Nullable String name) {
        return new StageHandle(hazelcast(), current(job), name);
    }

    public void cancel(Job job) {
        JobControl.cancel(current(job));
    }

    public String metricsOf(Job job) throws IOException {
        return MetricSums.byStage(current(job));
    }

    public String countersOf(Job job) throws IOException {
        return MetricSums.ofJob(current(job));
    }

    public JobLog logOf(Job job) {
        return new JobLog(hazelcast(), job);
    }

    /** As JSON, since Py4J would take a round trip for each. */
    public String newLinesOf(JobLog log) throws IOException {
        return new ObjectMapper()
                .writeValueAsString(log.read().stream().map(Object::toString).toList());
    }

    public void close() {
        session.resources().close();
    }

    /** A handle whose wait for the job's end has met an outage stays failed, so that one is made anew. */
    private Job current(Job job) {
        JetService jet = hazelcast().getJet();
        Throwable error = job.getFuture().isDone()
                ? job.getFuture().handle((done, thrown) -> thrown).join()
                : null;
        if (error == null || !(Failures.isClusterLost(error) || error instanceof JobNotFoundException)) {
            return job;
        }
        Job again = jet.getJob(job.getId());
        if (again == null) {
            throw new RunFailedException(
                    "the cluster no longer knows the job " + job.getIdString() + ". Jobs end when all members stop");
        }
        return again;
    }

    private int begin(PlanRun run, FunctionEx<Action, String> work) throws IOException {
        Action action = new Action(run);
        actions.add(action);
        return action.begin(secret, work, () -> actions.remove(action));
    }

    private void endJobs() throws Exception {
        actions.forEach(Action::abandon);
        for (Action action : actions) {
            action.awaitEnd();
        }
        if (!session.isRemote()) {
            session.endAll();
        }
    }
}
