package io.jetsnake;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.BiFunctionEx;
import com.hazelcast.function.FunctionEx;
import io.jetsnake.internal.Arguments;
import io.jetsnake.internal.codec.Conversions;
import io.jetsnake.internal.codec.Mismatch;
import io.jetsnake.internal.codec.Pickled;
import io.jetsnake.internal.codec.ValueWriter;
import io.jetsnake.internal.project.FileLocation;
import io.jetsnake.internal.project.FileSource;
import io.jetsnake.internal.spec.Format1;
import io.jetsnake.internal.spec.Range;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamField;
import java.io.Serial;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Says which Python code a stage or a {@link PythonService} runs, and how.
 *
 * <pre>{@code
 * PythonServiceConfig scorer = new PythonServiceConfig()
 *         .setBaseDir("scorer")
 *         .setHandlerModule("handler")
 *         .setCallTimeout(Duration.ofSeconds(30))
 *         .setMaxRetries(3);
 * }</pre>
 *
 * <p>Choose {@link #setHandlerFile} for one file that needs no further packages. Choose {@link #setBaseDir} with {@link
 * #setHandlerModule} for a project that has a {@code requirements.txt}, a model or several modules.
 *
 * <p>Either is named by a path on this machine, by {@code classpath:} and the name of a resource, or by {@code local:} and
 * an absolute path that exists on every member. The first two are uploaded and stay in the cluster's heap while the job
 * exists, so prefer {@code local:} for large models.
 *
 * <p>No other setting is required. For a job that runs for long, consider these:
 *
 * <ul>
 *   <li>{@link #setCallTimeout} and {@link #setMaxRetries}, so that a worker that hangs or crashes is replaced.
 *   <li>{@link #setWorkers}, if the load varies or the handler mostly waits. A stateful stage refuses it.
 *   <li>{@link #setUpdatable}, to ship a new model later. It cannot be turned on once the job runs.
 * </ul>
 *
 * <p>A stage takes the settings and the files as they are when it is added to the pipeline, so one config can be changed
 * and used again. Not thread-safe.
 */
public class PythonServiceConfig implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final String PYTHON_SUFFIX = ".py";
    private static final int MAX_PARAMETER_SIZE = 1 << 20;

    private static final String SETTINGS_FIELD = "settings";

    @Serial
    @SuppressWarnings("unused") // Java's serialization reads it.
    private static final ObjectStreamField[] serialPersistentFields = {new ObjectStreamField(SETTINGS_FIELD, Map.class)
    };

    private transient StageSettings settings;

    public PythonServiceConfig() {
        this(StageSettings.DEFAULTS);
    }

    PythonServiceConfig(StageSettings settings) {
        this.settings = settings;
    }

    /**
     * Checks that a handler is named. Adding a stage does this too.
     *
     * @throws com.hazelcast.jet.JetException if a setting is missing, or two conflict
     */
    public void validate() {
        if (settings.hasStandIn()) {
            return;
        }
        if (!settings.has(Setting.PROJECT)) {
            throw new InvalidPythonServiceConfigException(
                    "No Python code is named. Call setHandlerFile, or setBaseDir and setHandlerModule");
        }
        if (!settings.has(Setting.HANDLER_MODULE)) {
            throw new InvalidPythonServiceConfigException(
                    "The base directory is set, but not the module in it. Call setHandlerModule");
        }
        if (settings.has(Setting.PREBUILT_ENVIRONMENT)
                && (settings.has(Setting.PYTHON_EXECUTABLE) || settings.has(Setting.WHEEL_DIR))) {
            throw new InvalidPythonServiceConfigException(
                    "A prebuilt environment is used as it is, so it excludes setPythonExecutable and setWheelDir");
        }
    }

    /** The project directory, or null unless it is set as a path on this machine. */
    public @Nullable File baseDir() {
        return project(true).map(Locations::asFile).orElse(null);
    }

    /**
     * Sets the project directory. Each member gets a copy, installs its {@code requirements.txt}, and runs its {@code
     * init.sh} before the workers start and its {@code cleanup.sh} after they stop. All three are optional.
     *
     * @throws com.hazelcast.jet.JetException if there is no such directory
     */
    public PythonServiceConfig setBaseDir(String baseDir) {
        if (project(false).isPresent()) {
            throw new IllegalArgumentException(
                    "A handler file is already set. For a project, use setBaseDir with setHandlerModule instead");
        }
        return set(Setting.PROJECT, new FileSource("", Locations.directory(baseDir, "baseDir")));
    }

    /** The single handler file, or null unless it is set as a path on this machine. */
    public @Nullable File handlerFile() {
        return project(false).map(Locations::asFile).orElse(null);
    }

    /**
     * Sets one {@code .py} file as the whole project. The files next to it are ignored.
     *
     * @throws com.hazelcast.jet.JetException if there is no such file
     */
    public PythonServiceConfig setHandlerFile(String handlerFile) {
        if (settings.has(Setting.PROJECT) || settings.has(Setting.HANDLER_MODULE)) {
            throw new IllegalStateException(
                    "A handler file cannot be combined with a base directory, a handler module or another file");
        }
        String path = Arguments.text(handlerFile, "handlerFile");
        if (!path.endsWith(PYTHON_SUFFIX)) {
            throw new IllegalArgumentException("The handler file's name must end in .py: " + path);
        }
        String name = Locations.lastName(path);
        return set(Setting.PROJECT, new FileSource(name, Locations.file(path, "handlerFile")))
                .set(Setting.HANDLER_MODULE, name.substring(0, name.length() - PYTHON_SUFFIX.length()));
    }

    /** The handler's module, also when it comes from a handler file; null if neither is set. */
    public @Nullable String handlerModule() {
        return settings.find(Setting.HANDLER_MODULE).orElse(null);
    }

    /** Sets the module that holds the handler: {@code models.iris} is {@code models/iris.py} in the project. */
    public PythonServiceConfig setHandlerModule(String handlerModule) {
        if (project(false).isPresent()) {
            throw new IllegalStateException("A handler file is already set, and that is the handler module");
        }
        return set(Setting.HANDLER_MODULE, Arguments.text(handlerModule, "handlerModule"));
    }

    /** The handler's name within its module. */
    public String handlerFunction() {
        return settings.get(Setting.HANDLER_FUNCTION);
    }

    /** Sets the handler's name within its module. The default is {@code transform_list}. */
    public PythonServiceConfig setHandlerFunction(String handlerFunction) {
        return set(Setting.HANDLER_FUNCTION, handlerFunction);
    }

    /** Sets the most items that one call of the handler may get. By default the stage decides. */
    public PythonServiceConfig setMaxBatchSize(int items) {
        return set(Setting.MAX_BATCH_SIZE, items);
    }

    /**
     * Sets how long an item should stay in the stage under full load. The stage learns what the handler's calls cost, and
     * keeps each to a third of this, unless that would cost over half the throughput. The default is three seconds.
     */
    public PythonServiceConfig setLatencyTarget(Duration target) {
        return set(Setting.LATENCY_TARGET, target);
    }

    /**
     * Lets a batch that is not full wait this long for more items, though the worker is idle. A snapshot or the end of
     * the input sends it at once, and with timestamps it waits half a second at most.
     * By default nothing waits.
     */
    public PythonServiceConfig setLingerTime(Duration time) {
        return set(Setting.LINGER_TIME, time);
    }

    /**
     * Gives a stateless stage a pool of Python processes on each member, whatever its local parallelism. The pool grows
     * while items wait and another worker raises the throughput, and shrinks when the load falls. Each processor's
     * results keep the order of its items. By default a stage has one process for each unit of local parallelism, and
     * {@link PythonService#start} has one.
     */
    public PythonServiceConfig setWorkers(int min, int max) {
        return set(Setting.WORKERS, new Range(min, max));
    }

    /**
     * Lets {@link RunningStage} replace the stage's code, dependencies and files while the job runs. Whoever may write to
     * the cluster's maps can then do so. Off by default.
     */
    public PythonServiceConfig setUpdatable(boolean updatable) {
        return set(Setting.UPDATABLE, updatable);
    }

    /**
     * Names this version of the code, for the handler's context, {@link PythonResult#version} and the metrics. An updatable
     * stage's default is a hash of its files, handler, parameters and variables.
     */
    public PythonServiceConfig setVersion(String name) {
        return set(Setting.VERSION, name);
    }

    /** Sets how many calls may wait for a worker of a {@link PythonService}. It refuses more. The default is 10,000. */
    public PythonServiceConfig setMaxQueuedCalls(int calls) {
        return set(Setting.MAX_QUEUED_CALLS, calls);
    }

    /**
     * Has each member import the handler once and fork its workers from that process, so that they share a model's
     * memory and a lost worker is replaced at once. Threads, connections, GPU contexts and exit hooks do not
     * survive a fork: create
     * them in a {@code jetsnake.after_fork} hook. Needs Linux. Off by default.
     */
    public PythonServiceConfig setForkAfterImport(boolean fork) {
        return set(Setting.FORK_AFTER_IMPORT, fork);
    }

    /** Sets the size of the largest input or result, up to 1 GiB. The default is 256 MiB. */
    public PythonServiceConfig setMaxItemSize(long bytes) {
        return set(Setting.MAX_ITEM_SIZE, bytes);
    }

    /**
     * Has a worker killed if one call takes longer than this, counted from when Python starts on the batch. By
     * default there is no limit.
     */
    public PythonServiceConfig setCallTimeout(Duration timeout) {
        return set(Setting.CALL_TIMEOUT, timeout);
    }

    /** Sets how long a call may run before a warning with its stack is logged. The default is one minute. */
    public PythonServiceConfig setSlowCallWarning(Duration threshold) {
        return set(Setting.SLOW_CALL_WARNING, threshold);
    }

    /**
     * Limits a member's set-up, all attempts together, and separately each worker's import of the handler. The default
     * is 30 minutes.
     */
    public PythonServiceConfig setSetupTimeout(Duration timeout) {
        return set(Setting.SETUP_TIMEOUT, timeout);
    }

    /** Limits {@code cleanup.sh}, and separately each worker's exit hooks. The default is five minutes. */
    public PythonServiceConfig setCleanupTimeout(Duration timeout) {
        return set(Setting.CLEANUP_TIMEOUT, timeout);
    }

    /**
     * Has a worker that dies or times out replaced, up to this many times in a row, and the unanswered items sent to
     * the new one. The handler may then see an item twice and starts with fresh globals; each result is still emitted
     * once. An exception is not retried, unless it is {@code jetsnake.Retry}. The default is 0, but a stream with a
     * processing guarantee replaces its workers without this setting.
     */
    public PythonServiceConfig setMaxRetries(int retries) {
        return set(Setting.MAX_RETRIES, retries);
    }

    /**
     * Has a worker replaced between two batches once its resident memory is over this size. No item is seen twice,
     * but the handler starts with fresh globals. By default there is no limit.
     */
    public PythonServiceConfig setWorkerMemoryLimit(long bytes) {
        return set(Setting.WORKER_MEMORY_LIMIT, bytes);
    }

    /**
     * In a stateful stage, removes a key that has no timers once it has had no item for this long: in event time if the
     * stream has timestamps, and otherwise on the member's clock. By default, and in a batch, keys stay.
     */
    public PythonServiceConfig setStateTimeToLive(Duration time) {
        return set(Setting.STATE_TIME_TO_LIVE, time);
    }

    /** Limits the pickled value of one key. The default is 16 MiB, and the most is 1 GiB. */
    public PythonServiceConfig setMaxStateSize(long bytes) {
        return set(Setting.MAX_STATE_SIZE, bytes);
    }

    /**
     * Sets how much state, as pickled, each worker keeps at hand. Other keys are loaded when they are next used. The
     * default is 64 MiB.
     */
    public PythonServiceConfig setStateCacheSize(long bytes) {
        return set(Setting.STATE_CACHE_SIZE, bytes);
    }

    /** Has a stateful stage drop the items that are behind the watermark. By default it processes them. It counts both. */
    public PythonServiceConfig setDropLateItems(boolean drop) {
        return set(Setting.DROP_LATE_ITEMS, drop);
    }

    /**
     * Says whether a stateful stage needs each key's items in their order, as it does by default. With false, the stages before
     * and after it may run at any parallelism and rebalance freely.
     */
    public PythonServiceConfig setKeepOrder(boolean keep) {
        return set(Setting.KEEP_ORDER, keep);
    }

    /** Lets a stateful stage run in a stream without a processing guarantee, where a restart goes on with empty state. */
    public PythonServiceConfig setAllowStateLoss(boolean allow) {
        return set(Setting.ALLOW_STATE_LOSS, allow);
    }

    /** Sets the members' interpreter, as a path or a name on their PATH. It overrides their own settings. */
    public PythonServiceConfig setPythonExecutable(String python) {
        return set(Setting.PYTHON_EXECUTABLE, python);
    }

    /**
     * Has the stage run in a virtual or conda environment that exists under this absolute path on every member. The
     * project's requirements are not installed; its scripts still run, with that environment active.
     */
    public PythonServiceConfig setPrebuiltEnvironment(String directory) {
        return set(Setting.PREBUILT_ENVIRONMENT, directory);
    }

    /** Sets what installs {@code requirements.txt} and {@code pyproject.toml}. A {@code uv.lock} always takes uv. */
    public PythonServiceConfig setInstaller(Installer installer) {
        return set(
                Setting.INSTALLER,
                Setting.InstallTool.valueOf(
                        requireNonNull(installer, "installer must not be null").name()));
    }

    /**
     * Has dependencies installed from this directory within the project, and no index asked. A project that lists no
     * dependencies gets all the wheels in it.
     */
    public PythonServiceConfig setWheelDir(String directory) {
        return set(Setting.WHEEL_DIR, directory);
    }

    /** Sets how the members' cache of environments and downloads is used. The default is {@link CacheMode#USE}. */
    public PythonServiceConfig setCacheMode(CacheMode mode) {
        return set(
                Setting.CACHE_MODE,
                Setting.CacheUse.valueOf(
                        requireNonNull(mode, "cacheMode must not be null").name()));
    }

    /**
     * Sets an environment variable for the workers and the scripts. The value is stored with the job, unencrypted. For a secret,
     * write <code>${env:NAME}</code> or <code>${file:/path}</code>, which each member replaces with its own variable or file.
     */
    public PythonServiceConfig setEnv(String name, String value) {
        Arguments.require(name.matches("[^=\\x00]+"), "'" + name + "' is not the name of an environment variable");
        Arguments.require(value.indexOf(0) < 0, "The value of " + name + " must not hold a NUL character");
        settings = settings.withEntry(Setting.VARIABLES, name, value);
        return this;
    }

    /** Adds directories, {@code .py} files and {@code .zip} files to the search path, ahead of {@code PYTHONPATH}. */
    public PythonServiceConfig addPythonPath(String... locations) {
        for (String location : locations) {
            settings = settings.withElement(Setting.PYTHON_PATH, Locations.importable(location));
        }
        return this;
    }

    /**
     * Puts a file or a directory into the handler's working directory under this name. Besides the usual locations,
     * this takes an {@code http:} or {@code https:} URL, which each member fetches once into its cache.
     */
    public PythonServiceConfig addFile(String name, String uri) {
        return addFile(Locations.added(name, uri, null));
    }

    /** Like {@link #addFile(String, String)} for a URL, and fails the job if the content has another SHA-256. */
    public PythonServiceConfig addFile(String name, String uri, String sha256) {
        return addFile(Locations.added(name, uri, Arguments.text(sha256, "sha256")));
    }

    /**
     * Gives each worker this many of its member's GPUs, through {@code CUDA_VISIBLE_DEVICES}: those that the member's
     * other workers, in any stage or job, use least. Workers share if there are too few. By default every worker sees them all.
     */
    public PythonServiceConfig setGpusPerWorker(int gpus) {
        return set(Setting.GPUS_PER_WORKER, gpus);
    }

    /** Sets how much the stage may upload in all. The cluster keeps it in memory. The default is 2 GiB. */
    public PythonServiceConfig setMaxUploadSize(long bytes) {
        return set(Setting.MAX_UPLOAD_SIZE, bytes);
    }

    /**
     * Has a stage with dead letters fail the job once more than this many items in a row have failed on one worker, since
     * the fault is then hardly the items'. The default is 1,000.
     */
    public PythonServiceConfig setMaxConsecutiveFailures(int failures) {
        return set(Setting.MAX_CONSECUTIVE_FAILURES, failures);
    }

    /**
     * Gives the handler a value in {@code jetsnake.context().parameters}. It is converted as an item is, up to 1 MiB, and
     * with the converters that have been added so far.
     */
    public PythonServiceConfig setParameter(String name, @Nullable Object value) {
        try {
            settings = settings.withEntry(
                    Setting.PARAMETERS,
                    Arguments.text(name, "name"),
                    value instanceof Pickled pickled
                            ? pickled.bytes()
                            : ValueWriter.pickle(value, MAX_PARAMETER_SIZE, settings.conversions()));
        } catch (Mismatch e) {
            throw new IllegalArgumentException("The parameter " + name + " cannot cross to Python: " + e.getMessage());
        }
        return this;
    }

    /**
     * Lets the handler read this map with {@code jetsnake.context().lookup}. The type of its keys is needed because
     * Hazelcast takes an {@code Integer} and a {@code Long} for different keys, and Python has one {@code int}.
     */
    public PythonServiceConfig addLookupMap(String name, Class<?> keyType) {
        settings = settings.withEntry(
                Setting.LOOKUP_MAPS, Arguments.text(name, "name"), requireNonNull(keyType, "keyType must not be null"));
        return this;
    }

    /** Sets the Java object that the workers can call. It is serialized with the job, and its class must reach the members. */
    public PythonServiceConfig setPlugin(PythonPlugin plugin) {
        return set(Setting.PLUGIN, plugin);
    }

    /**
     * Has Python get only what this function picks from each item, such as an entry's value. In a {@code tryMap} stage
     * the whole item stays with the result. The function must be quick, and may be called more than once for an item.
     */
    @SuppressWarnings("unchecked")
    public <T> PythonServiceConfig setInputFn(FunctionEx<T, ?> inputFn) {
        return set(Setting.INPUT_FN, (FunctionEx<Object, ?>) inputFn);
    }

    /**
     * For tests: has a Java function take the handler's place, so that the stage or the service needs no Python and no
     * project. It gets each item as it is, or as {@link #setInputFn} makes it, and returns the result, or in a flat-map
     * stage an {@code Iterable} of them. What it throws fails the job, or the item if the stage has dead letters.
     *
     * <pre>{@code buildPipeline(scorerConfig().setStandIn((Payment payment) -> 0.5));}</pre>
     */
    @SuppressWarnings("unchecked")
    public <T> PythonServiceConfig setStandIn(FunctionEx<T, ?> function) {
        return set(Setting.STAND_IN, (FunctionEx<Object, ?>) function);
    }

    /**
     * Like {@link #setStandIn}, for a stateful stage. The entry has the item's key and that key's value, which is null at
     * first and changes with {@code setValue}. There are no timers, and nothing expires.
     */
    @SuppressWarnings("unchecked")
    public <T, K, S> PythonServiceConfig setStatefulStandIn(BiFunctionEx<T, Map.Entry<K, S>, ?> function) {
        return set(Setting.STATEFUL_STAND_IN, (BiFunctionEx<Object, Map.Entry<Object, Object>, ?>) (Object) function);
    }

    /**
     * Converts a class of yours, and its subclasses, to a simpler one and back, wherever it occurs. It comes
     * before the built-in rules, except those for strings, booleans and boxed numbers. The functions must be quick.
     *
     * <pre>{@code config.addConverter(Money.class, String.class, Money::toString, Money::parse);}</pre>
     */
    public <T, F> PythonServiceConfig addConverter(
            Class<T> type,
            Class<F> form,
            FunctionEx<? super T, ? extends F> toPython,
            FunctionEx<? super F, ? extends T> fromPython) {
        return convert(type, form, toPython, requireNonNull(fromPython, "fromPython must not be null"));
    }

    /** Like {@link #addConverter(Class, Class, FunctionEx, FunctionEx)}, for a class that only goes to Python. */
    public <T> PythonServiceConfig addConverter(Class<T> type, FunctionEx<? super T, ?> toPython) {
        return convert(type, Object.class, toPython, null);
    }

    /**
     * Lets a result omit fields that may be null, and carry fields that its class lacks, which are dropped. Java and
     * Python can then be deployed apart. Off by default, since a misspelt name goes unnoticed.
     */
    public PythonServiceConfig setLenientResults(boolean lenient) {
        return set(Setting.LENIENT_RESULTS, lenient);
    }

    StageSettings settings() {
        return settings;
    }

    private <T> PythonServiceConfig set(Setting<T> setting, T value) {
        settings = settings.with(setting, value);
        return this;
    }

    @SuppressWarnings("unchecked")
    private PythonServiceConfig convert(
            Class<?> type, Class<?> form, FunctionEx<?, ?> toPython, @Nullable FunctionEx<?, ?> fromPython) {
        settings = settings.withElement(
                Setting.CONVERTERS,
                new Conversions.Converter(
                        type, form, (FunctionEx<Object, ?>) toPython, (FunctionEx<Object, ?>) fromPython));
        return this;
    }

    private PythonServiceConfig addFile(FileSource file) {
        Arguments.require(
                settings.get(Setting.FILES).stream()
                        .noneMatch(other -> other.name().equals(file.name())),
                "A file named " + file.name() + " is already added");
        settings = settings.withElement(Setting.FILES, file);
        return this;
    }

    /** The project, if it is a directory or, as asked, if it is not. */
    private Optional<FileLocation> project(boolean directory) {
        return settings.find(Setting.PROJECT)
                .filter(project -> project.name().isEmpty() == directory)
                .map(FileSource::location);
    }

    @Serial
    private void writeObject(ObjectOutputStream out) throws IOException {
        out.putFields().put(SETTINGS_FIELD, settings.toStored());
        out.writeFields();
    }

    @Serial
    @SuppressWarnings("unchecked")
    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        ObjectInputStream.GetField fields = in.readFields();
        settings = fields.defaulted(SETTINGS_FIELD)
                ? Format1.config(fields)
                : StageSettings.fromStored((Map<String, Object>) fields.get(SETTINGS_FIELD, null));
    }
}
