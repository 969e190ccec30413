package io.jetsnake.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import io.jetsnake.cli.options.JobOptions;
import io.jetsnake.client.JobLifecycle;
import io.jetsnake.client.JobLog;
import io.jetsnake.client.Resources;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "logs", description = "Shows what a job's handlers and scripts print and log, from all members.")
final class LogsCommand extends ClusterCommand {
    private static final long POLL_MILLIS = 500;

    @Mixin
    private JobOptions wanted;

    @Option(
            names = {"-f", "--follow"},
            description = "Goes on until the job ends, or a failure suspends it.")
    private boolean follow;

    @Override
    int run(Resources resources) throws Exception {
        HazelcastInstance hazelcast = cluster.connect(resources).hazelcast();
        Job job = wanted.findAny(hazelcast);
        JobLog log = new JobLog(hazelcast, job);
        PrintStream out =
                new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)), false, UTF_8);
        while (true) {
            boolean isLast = !follow || JobLifecycle.hasStopped(job);
            log.read().forEach(out::println);
            if (out.checkError()) {
                return ExitCodes.OUTPUT_CLOSED;
            }
            if (isLast) {
                return 0;
            }
            Thread.sleep(POLL_MILLIS);
        }
    }
}
