package io.jetsnake.internal.spec;

import com.hazelcast.function.BiFunctionEx;
import com.hazelcast.function.FunctionEx;
import io.jetsnake.internal.Arguments;
import io.jetsnake.internal.codec.Conversions;
import io.jetsnake.internal.project.FileSource;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The table of what can be set on a stage.
 *
 * <p>An entry with a help text is one that users set. Its name gives the setter of {@code PythonServiceConfig}, and its
 * keyword gives Python's keyword argument and the command line's flag. Jobs store values under the names, so those never
 * change.
 *
 * @param defaultValue null for none
 * @param check throws for a value that the setting does not take, and returns the value to keep
 */
public record Setting<T>(
        String name,
        ValueType<T> type,
        @Nullable T defaultValue,
        BiFunction<T, String, T> check,
        String keyword,
        String help) {
    private static final Map<String, Setting<?>> ALL = new LinkedHashMap<>();

    public static final Setting<Map<String, byte[]>> PARAMETERS =
            declare("parameters", ValueType.PARAMETERS, Map.of()).offer("A string for jetsnake.context().parameters.");
    public static final Setting<Map<String, String>> VARIABLES = declare("variables", ValueType.VARIABLES, Map.of())
            .offer("env", "An environment variable for Python and the scripts.");
    public static final Setting<List<FileSource>> FILES = declare("files", ValueType.FILES, List.of())
            .offer("A file for the working directory. A URL may end in #sha256=HEX.");
    public static final Setting<List<FileSource>> PYTHON_PATH =
            declare("pythonPath", ValueType.PATHS, List.of()).offer("A directory, .py or .zip file to import from.");
    public static final Setting<Map<String, Class<?>>> LOOKUP_MAPS = declare(
                    "lookupMaps", ValueType.KEY_TYPES, Map.of())
            .offer("A map to read. Its keys are strings by default.");

    public static final Setting<String> PYTHON_EXECUTABLE = declare("pythonExecutable", ValueType.PATH, null)
            .checked(Arguments::text)
            .offer("python", "The members' interpreter.");
    public static final Setting<String> PREBUILT_ENVIRONMENT = declare("prebuiltEnvironment", ValueType.PATH, null)
            .checked(Arguments::absolutePath)
            .offer("prebuilt", "A virtual or conda environment on the members, used as it is.");
    public static final Setting<InstallTool> INSTALLER =
            choice("installer", InstallTool.PIP).offer("What installs the dependencies.");
    public static final Setting<String> WHEEL_DIR = declare("wheelDir", ValueType.PATH, null)
            .checked(Arguments::text)
            .offer("A directory in the project to install from, with no index.");
    public static final Setting<CacheUse> CACHE_MODE =
            choice("cacheMode", CacheUse.USE).offer("cache", "What to do with the members' cache.");
    public static final Setting<Range> WORKERS = declare("workers", ValueType.RANGE, null)
            .offer("Python processes on each member, as many as the load needs.");
    public static final Setting<Integer> GPUS_PER_WORKER =
            count("gpusPerWorker", 0, 0).offer("Deals the GPUs to the workers.");
    public static final Setting<Long> MAX_UPLOAD_SIZE =
            size("maxUploadSize", 2L << 30, Long.MAX_VALUE).offer("The most that the stage may upload.");

    public static final Setting<Integer> MAX_BATCH_SIZE =
            count("maxBatchSize", null, 1).offer("The most records in one call.");
    public static final Setting<Long> MAX_ITEM_SIZE =
            size("maxItemSize", 256L << 20, 1 << 30).offer("The largest input or result.");
    public static final Setting<Duration> LATENCY_TARGET =
            time("latencyTarget", Duration.ofSeconds(3)).offer("Bounds the batches.");
    public static final Setting<Duration> LINGER_TIME = declare("lingerTime", ValueType.TIME, Duration.ZERO)
            .checked(Arguments::notNegative)
            .offer("How long a batch waits to fill.");
    public static final Setting<Boolean> FORK_AFTER_IMPORT = declare("forkAfterImport", ValueType.SWITCH, false)
            .offer("Forks the workers from one import, so that they share a model.");

    public static final Setting<Duration> CALL_TIMEOUT =
            time("callTimeout", null).offer("Kills a worker whose call takes longer, such as 30s.");
    public static final Setting<Duration> SLOW_CALL_WARNING =
            time("slowCallWarning", Duration.ofMinutes(1)).offer("Logs the stack of a call that takes longer.");
    public static final Setting<Duration> SETUP_TIMEOUT =
            time("setupTimeout", Duration.ofMinutes(30)).offer("Limits a member's set-up, and each import.");
    public static final Setting<Duration> CLEANUP_TIMEOUT =
            time("cleanupTimeout", Duration.ofMinutes(5)).offer("Limits cleanup.sh, and each worker's exit hooks.");
    public static final Setting<Integer> MAX_RETRIES =
            count("maxRetries", 0, 0).offer("Replaces a dead or timed-out worker, also without a guarantee.");
    public static final Setting<Integer> MAX_CONSECUTIVE_FAILURES =
            count("maxConsecutiveFailures", 1000, 0).offer("Bad records in a row.");
    public static final Setting<Long> WORKER_MEMORY_LIMIT =
            size("workerMemoryLimit", null, Long.MAX_VALUE).offer("Recycles a worker above it.");

    public static final Setting<Boolean> UPDATABLE =
            declare("updatable", ValueType.SWITCH, false).offer("Lets 'update' replace the code while the job runs.");
    public static final Setting<String> VERSION = declare("version", ValueType.TEXT, null)
            .checked(Setting::versionName)
            .offer("Names this version of the code. Default: a hash of its content.");

    /** A directory, with an empty name, or the one file that is the handler's module. */
    public static final Setting<FileSource> PROJECT =
            declare("project", ValueType.FILE, null).keep();

    public static final Setting<String> HANDLER_MODULE =
            declare("handlerModule", ValueType.TEXT, null).keep();
    public static final Setting<String> HANDLER_FUNCTION = declare("handlerFunction", ValueType.TEXT, "transform_list")
            .checked(Arguments::text)
            .keep();
    /** The user's {@code PythonPlugin}, a type that this layer does not know. */
    public static final Setting<Object> PLUGIN =
            declare("plugin", ValueType.object(), null).keep();

    public static final Setting<FunctionEx<Object, ?>> INPUT_FN = Setting.<FunctionEx<Object, ?>>declare(
                    "inputFn", ValueType.object(), null)
            .keep();
    public static final Setting<List<Conversions.Converter>> CONVERTERS =
            declare("converters", ValueType.CONVERTERS, List.of()).keep();
    public static final Setting<Boolean> LENIENT_RESULTS =
            declare("lenientResults", ValueType.SWITCH, false).keep();

    public static final Setting<Duration> STATE_TIME_TO_LIVE =
            time("stateTimeToLive", null).keep();
    public static final Setting<Long> MAX_STATE_SIZE =
            size("maxStateSize", 16L << 20, 1 << 30).keep();
    public static final Setting<Long> STATE_CACHE_SIZE =
            size("stateCacheSize", 64L << 20, Long.MAX_VALUE).keep();
    public static final Setting<Boolean> DROP_LATE_ITEMS =
            declare("dropLateItems", ValueType.SWITCH, false).keep();

    public static final Setting<Boolean> KEEP_ORDER =
            declare("keepOrder", ValueType.SWITCH, true).keep();
    public static final Setting<Boolean> ALLOW_STATE_LOSS =
            declare("allowStateLoss", ValueType.SWITCH, false).keep();
    public static final Setting<Integer> MAX_QUEUED_CALLS =
            count("maxQueuedCalls", 10_000, 1).keep();

    /** These two take a handler's place in tests. A stage that has one is made of Jet's own transforms. */
    public static final Setting<FunctionEx<Object, ?>> STAND_IN = Setting.<FunctionEx<Object, ?>>declare(
                    "standIn", ValueType.object(), null)
            .keep();

    public static final Setting<BiFunctionEx<Object, Map.Entry<Object, Object>, ?>> STATEFUL_STAND_IN =
            Setting.<BiFunctionEx<Object, Map.Entry<Object, Object>, ?>>declare(
                            "statefulStandIn", ValueType.object(), null)
                    .keep();

    // The rest is filled in when the stage is added to a pipeline.
    public static final Setting<Codec> CODEC = choice("codec", Codec.VALUES).keep();
    public static final Setting<Cardinality> CARDINALITY =
            choice("cardinality", Cardinality.ONE).keep();
    public static final Setting<FailurePolicy> FAILURE_POLICY =
            choice("failurePolicy", FailurePolicy.FAIL).keep();
    public static final Setting<Class<?>> RESULT_TYPE = Setting.<Class<?>>declare(
                    "resultType", ValueType.object(), Object.class)
            .keep();
    public static final Setting<String> USER =
            declare("user", ValueType.TEXT, "").keep();
    /** In a stage of a Python program: the {@code module:function} that an update has put in its first step's place. */
    public static final Setting<String> STEP_HANDLER =
            declare("stepHandler", ValueType.TEXT, null).keep();
    /** What an updatable stage's items are partitioned by, if they are. */
    public static final Setting<FunctionEx<Object, ?>> ROUTING_KEY_FN = Setting.<FunctionEx<Object, ?>>declare(
                    "routingKeyFn", ValueType.object(), null)
            .keep();
    /** Whether the stage's outputs carry the key that they came from, for a canary in a later stage. */
    public static final Setting<Boolean> CARRIES_KEYS =
            declare("carriesKeys", ValueType.SWITCH, false).keep();
    /** Whether a stateful stage has a second input, which it reads first. */
    public static final Setting<Boolean> HAS_INITIAL_STATE =
            declare("hasInitialState", ValueType.SWITCH, false).keep();
    /** Whether a stateful stage's one key only holds the position of a Python program's source. */
    public static final Setting<Boolean> IS_SOURCE =
            declare("isSource", ValueType.SWITCH, false).keep();
    /** The same for all stages of a job that share a plugin. */
    public static final Setting<String> PLUGIN_ID =
            declare("pluginId", ValueType.TEXT, null).keep();
    /** After which a source takes a partition for idle; zero for never. */
    public static final Setting<Duration> SOURCE_IDLE_TIMEOUT =
            declare("sourceIdleTimeout", ValueType.TIME, null).keep();

    /** Only a stateful stage has one. */
    public static final Setting<FunctionEx<Object, ?>> KEY_FN = Setting.<FunctionEx<Object, ?>>declare(
                    "keyFn", ValueType.object(), null)
            .keep();

    public static final Setting<TimeMode> TIME_MODE =
            choice("timeMode", TimeMode.BATCH).keep();

    /** The names of the sources before a stateful stage that end by themselves. */
    public static final Setting<List<String>> BATCH_SOURCES = Setting.<List<String>>declare(
                    "batchSources", ValueType.object(), List.of())
            .keep();

    public static final Setting<Boolean> HAS_STREAM_SOURCE =
            declare("hasStreamSource", ValueType.SWITCH, false).keep();

    /** Of the submitter. A member with an earlier Jetsnake refuses the stage, since it would run it in another way. */
    public static final Setting<String> LIBRARY_VERSION =
            declare("libraryVersion", ValueType.TEXT, null).keep();

    /** Whether the stage is in a stream with a processing guarantee. Each execution sets it, and no job stores it. */
    public static final Setting<Boolean> RECOVERS =
            declare("recovers", ValueType.SWITCH, false).keep();

    /** What kind of input a stateful stage has. */
    public enum TimeMode {
        /** A stream with timestamps. */
        EVENT,
        /** A stream without. */
        PROCESSING,
        BATCH
    }

    /** The API's {@code Installer}. */
    public enum InstallTool {
        PIP,
        UV
    }

    /** The API's {@code CacheMode}. */
    public enum CacheUse {
        USE,
        REFRESH,
        BYPASS
    }

    /** How items and results cross. */
    public enum Codec {
        STRINGS,
        VALUES
    }

    /** How many outputs an item has. */
    public enum Cardinality {
        ONE,
        MANY
    }

    /** What an item's fault does. */
    public enum FailurePolicy {
        FAIL,
        DEAD_LETTER
    }

    /** Those that have a keyword and a flag. */
    public static List<Setting<?>> offered() {
        return ALL.values().stream().filter(setting -> !setting.help.isEmpty()).toList();
    }

    static @Nullable Setting<?> named(String name) {
        return ALL.get(name);
    }

    public String setter() {
        return Objects.requireNonNullElse(
                type.adder(), "set" + Character.toUpperCase(name.charAt(0)) + name.substring(1));
    }

    private static <T> Setting<T> declare(String name, ValueType<T> type, @Nullable T defaultValue) {
        return new Setting<>(name, type, defaultValue, (value, unused) -> value, "", "");
    }

    private static Setting<Integer> count(String name, @Nullable Integer defaultValue, int min) {
        return declare(name, ValueType.COUNT, defaultValue)
                .checked((value, unused) -> Arguments.atLeast(value, min, name));
    }

    private static Setting<Long> size(String name, @Nullable Long defaultValue, long max) {
        return declare(name, ValueType.SIZE, defaultValue)
                .checked((value, unused) -> Arguments.inRange(value, 1, max, name));
    }

    private static <E extends Enum<E>> Setting<E> choice(String name, E defaultValue) {
        return declare(name, ValueType.choice(defaultValue.getDeclaringClass()), defaultValue);
    }

    private static String versionName(String value, String name) {
        Arguments.require(
                value.matches("[\\w.+:@/-]{1,64}"),
                name + " must be 1 to 64 letters, digits and characters from _.+:@/-, but is '" + value + "'");
        return value;
    }

    private static Setting<Duration> time(String name, @Nullable Duration defaultValue) {
        return declare(name, ValueType.TIME, defaultValue).checked(Arguments::positive);
    }

    private Setting<T> checked(BiFunction<T, String, T> newCheck) {
        return new Setting<>(name, type, defaultValue, newCheck, keyword, help);
    }

    private Setting<T> offer(String text) {
        return offer(name.replaceAll("(\\p{Upper})", "_$1").toLowerCase(Locale.ROOT), text);
    }

    private Setting<T> offer(String ownKeyword, String text) {
        return new Setting<>(name, type, defaultValue, check, ownKeyword, text).keep();
    }

    private Setting<T> keep() {
        ALL.put(name, this);
        return this;
    }
}
