package io.jetsnake.cli;

import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.cli.remote.EachMember;
import io.jetsnake.cli.remote.MapToMap;
import java.util.concurrent.CompletionException;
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

    void start(Session session, PythonServiceConfig config, int parallelism) throws Exception {
        if (from.equals(to) || from.equals(errors)) {
            throw Stop.mistake("the job would read its own results: --from-map needs a map of its own");
        }
        String jobName = name == null ? from + "-to-" + to : name;
        LastingJobs.checkNameIsFree(session, jobName);
        // A project that does not start should fail here, where somebody is watching.
        session.run(EachMember.start(config)).join();
        Pipeline pipeline = MapToMap.pipeline(config, from, to, errors, parallelism);
        try {
            System.out.println(
                    LastingJobs.start(session, pipeline, jobName, ProcessingGuarantee.EXACTLY_ONCE, () -> false)
                            .getIdString());
        } catch (CompletionException e) {
            if (Main.reasonOf(e).contains("journal")) {
                throw Stop.failure("the map " + from + " has no event journal. Enable one in the members' "
                        + "configuration, or start them with 'jetsnake member --journal " + from + "'");
            }
            throw e;
        }
    }
}
