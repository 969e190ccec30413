package io.jetsnake.cli;

import com.hazelcast.jet.Job;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.cli.output.Table;
import io.jetsnake.client.JobLifecycle;
import io.jetsnake.client.Resources;
import io.jetsnake.client.Session;
import io.jetsnake.client.UsageException;
import io.jetsnake.client.plan.Launch;
import io.jetsnake.client.plan.Plan;
import io.jetsnake.client.plan.PlanRun;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of {@code run} that leave a fault-tolerant streaming job on the cluster. */
final class DetachedRun {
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

    @Option(names = "--fresh", description = "Starts anew, and not from the last checkpoint of a job of that name.")
    private boolean fresh;

    @Option(names = "--replace", description = "Stops a job of that name first, and goes on from where it was.")
    private boolean replace;

    void start(Session session, PythonServiceConfig config, int parallelism) throws Exception {
        if (from.equals(to) || from.equals(errors)) {
            throw new UsageException("the job would read its own results: --from-map needs a map of its own");
        }
        PlanRun run = session.resources()
                .open(
                        () -> new PlanRun(session, Plan.mapToMap(config, from, to, errors, parallelism), true),
                        PlanRun::close);
        Job job = run.detach(
                Launch.fromCommandLine(name == null ? from + "-to-" + to : name, fresh, replace), Resources::isExiting);
        JobLifecycle.noticeOf(session.hazelcast(), job)
                .lines()
                .map(Table::printable)
                .forEach(System.err::println);
        System.out.println(job.getIdString());
    }
}
