package io.jetsnake.example;

import static io.jetsnake.PythonTransforms.tryMapUsingPython;

import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.StreamSource;
import com.hazelcast.jet.pipeline.StreamStage;
import io.jetsnake.PythonResult;
import io.jetsnake.PythonServiceConfig;

/** The example of {@code docs/java/stages.md}. */
final class ScoreFlowers {
    private ScoreFlowers() {}

    record Flower(int id, double sepalLength, double sepalWidth, double petalLength) {}

    record Score(String species, double confidence) {}

    static Pipeline pipeline(StreamSource<Flower> flowers) {
        PythonServiceConfig config = new PythonServiceConfig()
                .setBaseDir(".")
                .setHandlerModule("python-handlers.scoring")
                .setHandlerFunction("Scorer")
                .addLookupMap("petal-widths", Integer.class);

        Pipeline pipeline = Pipeline.create();
        StreamStage<PythonResult<Flower, Score>> results =
                pipeline.readFrom(flowers).withoutTimestamps().apply(tryMapUsingPython(config, Score.class));
        results.filter(result -> !result.isFailure())
                .writeTo(Sinks.map("scores", result -> result.input().id(), PythonResult::value));
        results.filter(PythonResult::isFailure).writeTo(Sinks.list("dead-letters"));
        return pipeline;
    }
}
