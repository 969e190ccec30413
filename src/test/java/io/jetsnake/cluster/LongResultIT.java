package io.jetsnake.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.aggregate.AggregateOperations;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.PythonTransforms;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.WithProject;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class LongResultIT extends WithProject {
    @Test
    void fortyMillionOutputsOfOneItemPassThroughAMemberWith512MegabytesAndOneResultOfThatManyIsRefused()
            throws Exception {
        try (Cluster cluster = new Cluster(Cluster.Layout.MEMBER_CLASS_PATH, temporary).start(1)) {
            Pipeline pipeline = Pipeline.create();
            pipeline.readFrom(TestSources.items("a"))
                    .apply(PythonTransforms.flatMapUsingPythonBatch(
                            project.each("list(range(1000)) * 40_000"), Long.class))
                    .setLocalParallelism(1)
                    .aggregate(AggregateOperations.summingLong(Long::longValue))
                    .writeTo(Sinks.list("sum"));
            cluster.client()
                    .getJet()
                    .newJob(pipeline, cluster.jobConfig(LongResultIT.class, WithProject.class, Project.class))
                    .join();

            assertThat(cluster.client().getList("sum")).containsExactly(499_500L * 40_000);

            Pipeline whole = Pipeline.create();
            whole.readFrom(TestSources.items("a"))
                    .apply(PythonTransforms.mapUsingPythonBatch(
                            project.each("list(range(1000)) * 40_000"), Object.class))
                    .setLocalParallelism(1)
                    .writeTo(Sinks.noop());
            assertThat(Jobs.failure(cluster.client().getJet().newJob(whole)))
                    .contains("the limit for this member's heap");
        }
    }
}
