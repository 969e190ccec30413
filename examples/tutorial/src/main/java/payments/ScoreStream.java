package payments;

import static com.hazelcast.jet.pipeline.JournalInitialPosition.START_FROM_OLDEST;
import static io.jetsnake.PythonTransforms.mapStatefulUsingPython;
import static io.jetsnake.PythonTransforms.mapUsingPython;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Sources;
import com.hazelcast.jet.pipeline.StreamStage;
import io.jetsnake.PythonJobs;
import io.jetsnake.PythonServiceConfig;

/** Starts a job that scores each amount that is put into the map "payments". */
public final class ScoreStream {
    static StreamStage<Score> score(StreamStage<Payment> payments) {
        PythonServiceConfig features =
                new PythonServiceConfig().setHandlerFile("features.py").setHandlerFunction("add_usual");
        PythonServiceConfig scorer = new PythonServiceConfig()
                .setBaseDir("scorer")
                .setHandlerModule("handler")
                .setUpdatable(true)
                .setVersion("v1");

        return payments.apply(mapStatefulUsingPython(Payment::card, features, Features.class))
                .setName("features")
                .setLocalParallelism(1)
                .apply(mapUsingPython(scorer, Score.class))
                .setName("score")
                .setLocalParallelism(1);
    }

    public static void main(String[] arguments) {
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(Sources.<String, Double>mapJournal("payments", START_FROM_OLDEST))
                .withoutTimestamps()
                .map(entry -> new Payment(entry.getKey(), entry.getValue()))
                .apply(ScoreStream::score)
                .map(Score::describe)
                .writeTo(Sinks.list("scores"));

        PythonJobs.newJob(Hazelcast.bootstrappedInstance(), pipeline, new JobConfig().setName("fraud"));
    }
}
