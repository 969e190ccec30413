package io.jetsnake.cluster;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.impl.JobRepository;
import io.jetsnake.support.Waiting;
import java.io.IOException;
import java.util.List;
import java.util.Random;

/**
 * Kills workers while a member dies, another joins, and the job is suspended and resumed. The cluster has three members.
 *
 * @param feed gives the job more input
 * @param feedUntilItWorks does so, and waits for the first of its results
 */
record Faults(Cluster cluster, Job job, Random random, Runnable feed, Runnable feedUntilItWorks) {
    private static final int WORKERS_PER_MEMBER = 2;

    void cause(int kills) throws IOException, InterruptedException {
        killWorkers(kills / 4, 3);
        awaitFirstSnapshot();
        feed.run();
        cluster.member(random.nextInt(3)).destroyForcibly().waitFor();
        cluster.awaitSize(2);
        killWorkers(kills / 4, 2);
        cluster.addMember();
        killWorkers(kills / 4, 3);
        Waiting.await().ignoreExceptions().until(() -> {
            job.suspend();
            return true;
        });
        Waiting.await().until(() -> job.getStatus() == JobStatus.SUSPENDED);
        Waiting.await().until(() -> cluster.processes().isEmpty());
        feed.run();
        job.resume();
        killWorkers(kills / 4, 3);
    }

    /** So that the restart has one to restore. */
    private void awaitFirstSnapshot() {
        JobRepository jobs = new JobRepository(cluster.client());
        Waiting.await().until(() -> jobs.getJobExecutionRecord(job.getId()).snapshotId() >= 0);
    }

    private void killWorkers(int count, int members) {
        for (int killed = 0; killed < count; ) {
            List<ProcessHandle> workers =
                    Waiting.await().until(cluster::workers, found -> found.size() == members * WORKERS_PER_MEMBER);
            feedUntilItWorks.run();
            ProcessHandle victim = workers.get(random.nextInt(workers.size()));
            if (victim.destroyForcibly()) {
                killed++;
                Waiting.untilEnded(List.of(Long.toString(victim.pid())));
            }
        }
    }
}
