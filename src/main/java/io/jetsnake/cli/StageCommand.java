package io.jetsnake.cli;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.function.ConsumerEx;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.core.JobStatus;
import io.jetsnake.RunningStage;
import io.jetsnake.cli.options.JobOptions;
import io.jetsnake.client.Resources;
import io.jetsnake.client.Updates;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command on one updatable stage of a job in a cluster. */
abstract class StageCommand extends ClusterCommand {
    @Mixin
    private JobOptions job;

    @Option(names = "--stage", paramLabel = "NAME", description = "Default: the job's only updatable stage.")
    private @Nullable String stage;

    @Override
    final int run(Resources resources) throws Exception {
        ConsumerEx<RunningStage> action = prepare();
        HazelcastInstance hazelcast = cluster.connect(resources).hazelcast();
        Job found = job.find(hazelcast);
        action.acceptEx(Updates.stageOf(hazelcast, found, stage, "--stage"));
        if (found.getStatus() == JobStatus.SUSPENDED) {
            System.err.println("The job is suspended. 'jetsnake resume' has it go on.");
        }
        return 0;
    }

    /** Checks the arguments, before the cluster is asked. */
    abstract ConsumerEx<RunningStage> prepare() throws IOException;

    /** Prints the version's name. */
    static void await(CompletableFuture<String> change) {
        if (!change.isDone()) {
            System.err.println(
                    "Waiting for the members. If you stop waiting, the change goes on; rollback withdraws it.");
        }
        System.out.println(change.join());
    }

    @Command(name = "promote", description = "Makes a stage's canary or shadow its current version.")
    static final class Promote extends StageCommand {
        @Override
        ConsumerEx<RunningStage> prepare() {
            return running -> await(running.promote());
        }
    }

    @Command(
            name = "rollback",
            description = "Removes a stage's canary or shadow, or else returns to its previous version.")
    static final class Rollback extends StageCommand {
        @Override
        ConsumerEx<RunningStage> prepare() {
            return running -> await(running.rollback());
        }
    }
}
