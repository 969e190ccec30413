package payments;

import static io.jetsnake.PythonTransforms.mapUsingPythonBatch;

import com.hazelcast.collection.IList;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.PythonJobs;
import io.jetsnake.PythonServiceConfig;

/** Scores three payments, and prints the results. */
public final class ScoreBatch {
    static Pipeline pipeline(PythonServiceConfig scorer) {
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(TestSources.items(new Payment("A", 20), new Payment("B", 150), new Payment("C", 250)))
                .rebalance()
                .apply(mapUsingPythonBatch(scorer, Score.class))
                .setLocalParallelism(1)
                .map(Score::describe)
                .writeTo(Sinks.list("batch-scores"));
        return pipeline;
    }

    public static void main(String[] arguments) {
        HazelcastInstance hazelcast = Hazelcast.bootstrappedInstance();
        PythonServiceConfig scorer =
                new PythonServiceConfig().setBaseDir("scorer").setHandlerModule("handler");
        PythonJobs.newJob(hazelcast, pipeline(scorer)).join();

        IList<String> scores = hazelcast.getList("batch-scores");
        scores.stream().sorted().forEach(System.out::println);
        scores.destroy();
    }
}
