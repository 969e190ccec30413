package io.jetsnake.cli.gateway;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.Util;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.metrics.JobMetrics;
import com.hazelcast.jet.core.metrics.Measurement;
import com.hazelcast.jet.core.metrics.MetricTags;
import io.jetsnake.cli.LastingJobs;
import io.jetsnake.cli.Session;
import io.jetsnake.cli.remote.Lease;
import io.jetsnake.cli.remote.Parcels;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** What one {@code jetsnake.connect()} holds: a member or a client, and the actions that are under way. */
public final class Driver {
    private final Session session;
    private final Gateway gateway;
    private final Lease lease;
    private final AtomicLong plans = new AtomicLong();
    private final Set<Action> actions = ConcurrentHashMap.newKeySet();

    Driver(Session session, Gateway gateway) throws Exception {
        this.session = session;
        this.gateway = gateway;
        this.lease = session.lease();
        session.resources().open(() -> this, Driver::endJobs);
    }

    public HazelcastInstance hazelcast() {
        return session.hazelcast();
    }

    public Plan newPlan() {
        return new Plan(new Parcels(lease, plans.incrementAndGet()));
    }

    /** Runs a job that ends with the action. Returns the port that Python is to connect to. */
    public int run(Plan plan) throws IOException {
        return begin(plan, action -> {
            action.runToEnd(plan.pipeline());
            return "";
        });
    }

    /** Starts a job that stays. The action ends, with the job's id, once the job runs. */
    public int start(Plan plan, String name, String guarantee) throws IOException {
        ProcessingGuarantee chosen = ProcessingGuarantee.valueOf(guarantee);
        LastingJobs.checkNameIsFree(session, name);
        return begin(plan, action -> {
            // A step that cannot start should fail now, while somebody is watching.
            action.runToEnd(plan.trial());
            return LastingJobs.start(session, plan.pipeline(), name, chosen, action::isCancelled)
                    .getIdString();
        });
    }

    public @Nullable Job job(String nameOrId) {
        long id = Util.idFromString(nameOrId);
        Job named = hazelcast().getJet().getJob(nameOrId);
        return named != null || id == -1 ? named : hazelcast().getJet().getJob(id);
    }

    /** For a job that has failed. */
    public String failureOf(Job job) {
        return job.getFuture().handle((done, error) -> gateway.explain(error)).join();
    }

    public void cancel(Job job) throws Exception {
        Session.cancel(job);
    }

    /** As JSON: for each stage, the sum of each metric over its processors. */
    public String metricsOf(Job job) throws IOException {
        JobMetrics metrics = job.getMetrics();
        Map<String, Map<String, Long>> stages = new TreeMap<>();
        for (String name : metrics.metrics()) {
            for (Measurement measurement : metrics.get(name)) {
                String stage = measurement.tag(MetricTags.VERTEX);
                if (stage != null) {
                    stages.computeIfAbsent(stage, key -> new TreeMap<>()).merge(name, measurement.value(), Long::sum);
                }
            }
        }
        return new ObjectMapper().writeValueAsString(stages);
    }

    public void close() {
        session.resources().close();
    }

    private int begin(Plan plan, FunctionEx<Action, String> work) throws IOException {
        Action action = new Action(session, plan, gateway);
        actions.add(action);
        return action.begin(work, () -> actions.remove(action));
    }

    private void endJobs() throws Exception {
        actions.forEach(Action::abandon);
        for (Action action : actions) {
            action.awaitEnd();
        }
        if (!session.remote()) {
            session.cancelAll();
        }
    }
}
