package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.ServiceFactories;
import com.hazelcast.jet.pipeline.StreamStage;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A stage goes on reading while the queues behind it are full, and that must cost no item and no order. */
class SlowConsumerTest extends WithProject {
    private static final int COUNT = 30_000;

    /** One reader is quick. Of the other's queues, all are full, or with a key only one. */
    @ParameterizedTest
    @CsvSource({"false, false", "false, true", "true, false", "true, true"})
    void bothReadersGetEveryResultInOrder(boolean timestamped, boolean skewed) {
        List<String> quick = Jobs.newList();
        List<String> slow = Jobs.newList();
        Pipeline pipeline = Pipeline.create();
        var source = pipeline.readFrom(Jobs.from(Jobs.numbers(COUNT)));
        StreamStage<String> results = (timestamped
                        ? source.withTimestamps(Long::parseLong, 0)
                        : source.withoutTimestamps())
                .apply(PythonTransforms.mapUsingPython(project.handler(Project.ECHO)))
                .setLocalParallelism(1);
        results.writeTo(Jobs.into(quick));
        (skewed ? results.rebalance(result -> "one key") : results)
                .mapUsingService(ServiceFactories.sharedService(context -> 0).toNonCooperative(), (unused, result) -> {
                    LockSupport.parkNanos(result.endsWith("000") ? 20_000_000 : 0);
                    return result;
                })
                .setLocalParallelism(skewed ? 3 : 1)
                .writeTo(Jobs.into(slow));
        JobConfig config = new JobConfig()
                .setProcessingGuarantee(ProcessingGuarantee.EXACTLY_ONCE)
                .setSnapshotIntervalMillis(50);
        Job job = Jobs.member().getJet().newJob(pipeline, config);
        try {
            Waiting.await().until(() -> job.getFuture().isDone() || Math.min(quick.size(), slow.size()) >= COUNT);
        } finally {
            Jobs.cancel(job);
        }
        List<String> expected =
                Jobs.numbers(COUNT).stream().map(number -> "echo-" + number).toList();
        assertThat(List.of(quick.equals(expected), slow.equals(expected))).containsOnly(true);
    }
}
