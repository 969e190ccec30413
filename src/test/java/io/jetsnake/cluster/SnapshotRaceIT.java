package io.jetsnake.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.impl.JobRepository;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A member dies just as a snapshot waits for its backup of the job's record, and the job restarts before that wait is over. */
@Tag("slow")
class SnapshotRaceIT extends WithProject {
    /** Nothing shows when a snapshot has been committed, and the next one begins three seconds after that. */
    private static final int SECOND_PHASE_MILLIS = 1000;

    @Test
    void snapshotsGoOnAndTheJobCanBeSuspended(@TempDir Path directory) throws Exception {
        // The longer wait leaves a slow machine the time to restart the job.
        try (Cluster cluster = new Cluster(Cluster.Layout.JOB_JAR, directory)
                .with("-Dhazelcast.operation.backup.timeout.millis=10000")
                .start(2)) {
            Job job = startWithItsRecordOnTheCoordinator(cluster);
            JobRepository jobs = new JobRepository(cluster.client());
            LongSupplier begun = () -> jobs.getJobExecutionRecord(job.getId()).ongoingSnapshotId();
            LongSupplier done = () -> jobs.getJobExecutionRecord(job.getId()).snapshotId();
            Waiting.await().until(() -> job.getStatus() == JobStatus.RUNNING);
            long first = done.getAsLong();
            Waiting.await().until(() -> done.getAsLong() > first);
            Thread.sleep(SECOND_PHASE_MILLIS);

            cluster.signal(1, "STOP");
            long last = done.getAsLong();
            Waiting.await().until(() -> begun.getAsLong() > last);
            cluster.member(1).destroyForcibly().waitFor();

            Waiting.await().until(() -> Files.readString(cluster.log(0)).contains("Failed to start snapshot"));
            Waiting.await().until(() -> done.getAsLong() > last + 1);
            job.suspend();
            Waiting.await().until(() -> job.getStatus() == JobStatus.SUSPENDED);
            assertThat(cluster.log(0)).content().doesNotContain("snapshotId equal to previous");
        }
    }

    private Job startWithItsRecordOnTheCoordinator(Cluster cluster) {
        var partitions = cluster.client().getPartitionService();
        while (true) {
            Job job = cluster.client()
                    .getJet()
                    .newJob(
                            ClusterJobs.aggregateJournal(project.handler(Project.ECHO), "journal", "totals"),
                            cluster.jobConfig(ClusterJobs.class)
                                    .setProcessingGuarantee(ProcessingGuarantee.EXACTLY_ONCE)
                                    .setSnapshotIntervalMillis(3000));
            if (partitions.getPartition(job.getId()).getOwner().getAddress().getPort() == cluster.port(0)) {
                return job;
            }
            Jobs.cancel(job);
        }
    }
}
