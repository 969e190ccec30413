package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.internal.serialization.impl.DefaultSerializationServiceBuilder;
import com.hazelcast.internal.serialization.impl.HeapData;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.support.Jobs;
import java.io.ObjectInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What release 0.1.0 stored in a cluster still opens. Add fixtures for later formats; never change these. */
class StoredFormatsTest {
    private static final Path FIXTURES = Path.of("src/test/resources/stored/0.1.0");

    /** Part of the stored stage. */
    record Greeter(String greeting) implements PythonPlugin {
        @Override
        public Object receive(Object message) {
            return greeting;
        }
    }

    /** A tryMap stage over {@code handler.py}, with a plugin, a parameter, a variable and a look-up map. */
    @Test
    void aStoredStageRuns() throws Exception {
        ProcessorMetaSupplier stage;
        try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(FIXTURES.resolve("stage.bin")))) {
            stage = (ProcessorMetaSupplier) in.readObject();
        }
        Jobs.member().getMap("stored").putAll(Map.of(1, "from the map"));
        List<PythonResult<Integer, String>> results = Jobs.newList();
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(TestSources.items(1))
                .<PythonResult<Integer, String>>customTransform("stored", stage)
                .writeTo(Jobs.into(results));
        String attachment =
                Files.readString(FIXTURES.resolve("attachment-id.txt")).strip();
        Jobs.member()
                .getJet()
                .newJob(
                        pipeline,
                        new JobConfig()
                                .attachFile(FIXTURES.resolve("project.bin").toFile(), attachment))
                .join();
        assertThat(results).map(PythonResult::value).containsExactly("hello, parameter, variable, from the map");
    }

    @Test
    void aStoredDeadLetterOpens() throws Exception {
        PythonResult<Integer, String> letter = new DefaultSerializationServiceBuilder()
                .build()
                .toObject(new HeapData(Files.readAllBytes(FIXTURES.resolve("dead-letter.bin"))));
        assertThat(letter.input()).isEqualTo(7);
        assertThat(letter.error()).isEqualTo(new PythonError(PythonError.Kind.EXCEPTION, "KeyError", "short", "long"));
    }
}
