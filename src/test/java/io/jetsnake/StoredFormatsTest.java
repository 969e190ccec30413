package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.internal.serialization.impl.DefaultSerializationServiceBuilder;
import com.hazelcast.internal.serialization.impl.HeapData;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.ServiceFactory;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.internal.jet.PythonStages;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Stored;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a release has stored in a cluster still opens. Add fixtures for later formats; never change these. */
class StoredFormatsTest {
    private static final Path FIXTURES = Stored.FIXTURES.resolve("0.1.0");

    /** Part of the stored stage. */
    record Greeter(String greeting) implements PythonPlugin {
        @Override
        public Object receive(Object message) {
            return greeting;
        }
    }

    /** Part of the stored stage. */
    enum Text implements FunctionEx<Object, String> {
        OF;

        @Override
        public String applyEx(Object value) {
            return value.toString();
        }
    }

    /** A tryMap stage over {@code handler.py}, with a plugin, a parameter, a variable and a look-up map. */
    @Test
    void aStoredStageRuns() throws Exception {
        ProcessorMetaSupplier stage = Stored.fixture("0.1.0/stage.bin");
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

    @Test
    void aStoredResultKeepsItsVersion() throws Exception {
        Object result = new DefaultSerializationServiceBuilder()
                .build()
                .toObject(new HeapData(Files.readAllBytes(Stored.FIXTURES.resolve("result-2.bin"))));
        assertThat(result).isEqualTo(new PythonResult<>(7, "seven", null, "v7"));
    }

    @Test
    void everyKindOfStageKeepsEverySettingFromFormat1() throws Exception {
        // That format had no place for the last two.
        assertSame(
                Stored.fixture("0.1.0/stages.bin"),
                stages(full()),
                Setting.MAX_UPLOAD_SIZE,
                Setting.SOURCE_IDLE_TIMEOUT);
    }

    @Test
    void everyKindOfStageKeepsEverySettingFromFormat2() throws Exception {
        assertSame(Stored.fixture("stages-2.bin"), stages(fuller()));
    }

    @Test
    void aSerializedConfigKeepsEverySetting() throws Exception {
        for (String fixture : List.of("0.1.0/configs.bin", "configs-2.bin")) {
            List<PythonServiceConfig> stored = Stored.fixture(fixture);
            assertThat(stored.stream()
                            .map(config -> valuesOf(config.settings()))
                            .toList())
                    .usingRecursiveComparison()
                    .isEqualTo(List.of(
                            valuesOf((fixture.startsWith("0.1.0") ? full() : fuller()).settings()),
                            valuesOf(small().settings())));
        }
    }

    @Test
    void aStoredServiceFactoryOpens() throws Exception {
        ServiceFactory<?, PythonService<String>> stored = Stored.fixture("service-1.bin");
        ServiceFactory<?, ?> built = service();
        assertThat(stored)
                .usingRecursiveComparison()
                .ignoringFieldsMatchingRegexes(".*user", ".*libraryVersion")
                .isEqualTo(built);
        assertThat(Stored.ourNamesIn(built))
                .containsExactly(
                        "io.jetsnake.StoredService",
                        "io.jetsnake.StoredService$Same",
                        "io.jetsnake.StoredService$Stop");
    }

    static ServiceFactory<?, ?> service() {
        return PythonService.factory(small().setWorkers(2, 5).setMaxQueuedCalls(7), String.class);
    }

    @Test
    void aJobStoresOneClassOfOurs() throws Exception {
        assertThat(Stored.ourNamesIn(stages(fuller()))).containsExactly("io.jetsnake.StoredStage");
        assertThat(Stored.ourNamesIn(fuller())).containsExactly("io.jetsnake.PythonServiceConfig");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0.1.0/parameter.bin", "parameter-2.bin"})
    void aStoredParameterReachesTheHandler(String fixture, @TempDir Path directory) throws Exception {
        StageSettings settings = new Project(directory)
                .each("' '.join(map(str, __import__('jetsnake').context().parameters['p']))")
                .settings()
                .withEntry(Setting.PARAMETERS, "p", Files.readAllBytes(Stored.FIXTURES.resolve(fixture)));

        assertThat(Jobs.run(
                        Jobs.member(),
                        List.of("a"),
                        stage -> stage.<String>customTransform(
                                        "stored", StoredStage.vertex(PythonStages.prepare(stage, settings)))
                                .setLocalParallelism(1)))
                .containsExactly("2024-02-03 04:05:06+01:00 2024-02-03 04:05:06+02:00 {'a': 1} 1.50 array('d', [1.5])");
    }

    static PythonServiceConfig full() {
        return new PythonServiceConfig()
                .setBaseDir("local:/srv/scorer")
                .setHandlerModule("models.iris")
                .setHandlerFunction("score")
                .setMaxBatchSize(11)
                .setMaxItemSize(12_000)
                .setLatencyTarget(Duration.ofSeconds(13))
                .setLingerTime(Duration.ofMillis(14))
                .setForkAfterImport(true)
                .setCallTimeout(Duration.ofSeconds(15))
                .setSlowCallWarning(Duration.ofSeconds(16))
                .setSetupTimeout(Duration.ofSeconds(17))
                .setCleanupTimeout(Duration.ofSeconds(18))
                .setMaxRetries(19)
                .setWorkerMemoryLimit(20_000_000_000L)
                .setPythonExecutable("python3.9")
                .setInstaller(Installer.UV)
                .setWheelDir("wheels")
                .setCacheMode(CacheMode.REFRESH)
                .setGpusPerWorker(2)
                .setMaxUploadSize(21_000)
                .setMaxConsecutiveFailures(22)
                .setEnv("COLOUR", "red")
                .addPythonPath("local:/srv/lib", "local:/srv/helper.py")
                .addFile("model", "https://example.com/model.bin", "ab".repeat(32))
                .addFile("data", "local:/srv/data")
                .addLookupMap("stock", Integer.class)
                .setPlugin(new Greeter("hello"));
    }

    static PythonServiceConfig fuller() {
        return full().addConverter(UUID.class, Text.OF)
                .setLenientResults(true)
                .setInputFn(Text.OF)
                .setParameter("p", "text");
    }

    static PythonServiceConfig small() {
        return new PythonServiceConfig()
                .setHandlerFile("local:/srv/echo.py")
                .setPrebuiltEnvironment("/srv/venv")
                .setCacheMode(CacheMode.BYPASS);
    }

    static List<ProcessorMetaSupplier> stages(PythonServiceConfig large) {
        int any = Integer.MAX_VALUE;
        return Stream.of(
                        PendingStage.strings(small(), any),
                        PendingStage.map(large, Double.class, any),
                        PendingStage.flatMap(small(), Object.class, any),
                        PendingStage.map(large, String.class, any).withDeadLetters())
                .map(stage -> stage.vertex(
                        Pipeline.create().readFrom(TestSources.items("a")),
                        stage.config().settings()))
                .toList();
    }

    private static void assertSame(
            List<ProcessorMetaSupplier> stored, List<ProcessorMetaSupplier> built, Setting<?>... ignored) {
        assertThat(stored).hasSameSizeAs(built);
        for (int i = 0; i < built.size(); i++) {
            assertThat(valuesOf(stored.get(i), ignored))
                    .usingRecursiveComparison()
                    .isEqualTo(valuesOf(built.get(i), ignored));
        }
    }

    /** The user and the plugin's id are those of the JVM that built the stage, and so is the library's version. */
    private static Map<String, Object> valuesOf(ProcessorMetaSupplier stage, Setting<?>... ignored) {
        Map<String, Object> values = valuesOf(
                (StageSettings) assertThat(stage).extracting("settings").actual());
        Stream.of(ignored).forEach(setting -> values.remove(setting.name()));
        values.computeIfPresent(
                Setting.PLUGIN_ID.name(), (name, id) -> id.toString().replaceFirst("-.*", ""));
        values.remove(Setting.USER.name());
        values.remove(Setting.LIBRARY_VERSION.name());
        values.putIfAbsent(Setting.HAS_STREAM_SOURCE.name(), false); // Release 0.1.0 has it only in a stateful stage.
        return values;
    }

    /** Format 1 held defaults like any other value. */
    private static Map<String, Object> valuesOf(StageSettings settings) {
        Map<String, Object> values = new TreeMap<>(settings.toStored());
        Setting.offered()
                .forEach(setting -> settings.find(setting).ifPresent(value -> values.put(setting.name(), value)));
        values.put(Setting.HANDLER_FUNCTION.name(), settings.get(Setting.HANDLER_FUNCTION));
        return values;
    }
}
