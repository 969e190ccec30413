package io.jetsnake.cli;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import io.jetsnake.PythonJobs;
import io.jetsnake.cli.options.JobOptions;
import io.jetsnake.cli.output.Table;
import io.jetsnake.client.JobControl;
import io.jetsnake.client.JobLifecycle;
import io.jetsnake.client.Resources;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that stops or starts a job in a cluster, and waits until that is done. */
abstract class LifecycleCommand extends ClusterCommand {
    private static final String LAST_SNAPSHOT =
            "Waiting for the job's last snapshot. If that takes long, 'jetsnake logs' says why.";

    @Mixin
    private JobOptions wanted;

    @Override
    final int run(Resources resources) throws Exception {
        HazelcastInstance hazelcast = cluster.connect(resources).hazelcast();
        Job job = wanted.find(hazelcast);
        System.err.println(change(hazelcast, job) + " " + job.getIdString());
        return 0;
    }

    /** Returns a word for what it has done. */
    abstract String change(HazelcastInstance hazelcast, Job job);

    @Command(name = "suspend", description = "Takes a snapshot of a stream, and stops it with its state kept.")
    static final class Suspend extends LifecycleCommand {
        @Override
        String change(HazelcastInstance hazelcast, Job job) {
            System.err.println(LAST_SNAPSHOT);
            JobLifecycle.suspend(job);
            return "Suspended";
        }
    }

    @Command(name = "resume", description = "Has a suspended job go on from its last snapshot.")
    static final class Resume extends LifecycleCommand {
        @Option(
                names = "--force",
                description = "Goes on although the job has said that its output may then lack or repeat records.")
        private boolean force;

        @Override
        String change(HazelcastInstance hazelcast, Job job) {
            JobLifecycle.resume(hazelcast, job, force);
            return "Resumed";
        }
    }

    @Command(name = "restart", description = "Suspends a stream and resumes it, with new workers.")
    static final class Restart extends LifecycleCommand {
        @Override
        String change(HazelcastInstance hazelcast, Job job) {
            System.err.println(LAST_SNAPSHOT);
            JobLifecycle.restart(hazelcast, job);
            return "Restarted";
        }
    }

    @Command(name = "stop", description = "Ends a stream with a last checkpoint, from which its next start goes on.")
    static final class Stop extends LifecycleCommand {
        @Override
        String change(HazelcastInstance hazelcast, Job job) {
            System.err.println(LAST_SNAPSHOT);
            PythonJobs.stop(hazelcast, job)
                    .ifPresent(last -> System.out.println(
                            Table.printable("The checkpoint " + last.number() + " is in " + last.location())));
            return "Stopped";
        }
    }

    @Command(name = "cancel", description = "Cancels a job, and waits until it has cleaned up. Its checkpoints stay.")
    static final class Cancel extends LifecycleCommand {
        @Override
        String change(HazelcastInstance hazelcast, Job job) {
            JobControl.cancel(job);
            return "Cancelled";
        }
    }
}
