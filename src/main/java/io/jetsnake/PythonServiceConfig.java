package io.jetsnake;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.GeneralStage;
import io.jetsnake.internal.codec.Conversions;
import io.jetsnake.internal.codec.Mismatch;
import io.jetsnake.internal.codec.ValueWriter;
import io.jetsnake.internal.environment.EnvironmentSpec;
import io.jetsnake.internal.project.FileLocation;
import io.jetsnake.internal.project.FileSource;
import io.jetsnake.internal.stage.PythonStages;
import io.jetsnake.internal.stage.StageSpec;
import io.jetsnake.internal.worker.WorkerSpec;
import java.io.File;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Says which Python code a stage runs, and how.
 *
 * <p>Name either one file, with {@link #setHandlerFile}, or a project, with {@link #setBaseDir} and {@link
 * #setHandlerModule}. A stage takes the settings and the files as they are when it is added to the pipeline, so one
 * config can be changed and used again. Not thread-safe.
 *
 * <p>A project or file is named by a path on this machine, by {@code classpath:} and the name of a resource, or by
 * {@code local:} and an absolute path that exists on every member. Only the first two are uploaded.
 */
public class PythonServiceConfig implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final String PYTHON_SUFFIX = ".py";
    private static final int MAX_PARAMETER_SIZE = 1 << 20;

    private @Nullable FileLocation baseDir;
    private @Nullable FileLocation handlerFile;
    private @Nullable String handlerModule;
    private String handlerFunction = "transform_list";
    private int maxBatchSize = Integer.MAX_VALUE;
    private int maxItemSize = 256 << 20;
    private @Nullable Duration latencyTarget;
    private @Nullable Duration lingerTime;
    private boolean forkAfterImport;
    private @Nullable Duration callTimeout;
    private Duration slowCallWarning = Duration.ofMinutes(1);
    private Duration setupTimeout = Duration.ofMinutes(30);
    private Duration cleanupTimeout = Duration.ofMinutes(5);
    private int maxRetries;
    private long workerMemoryLimit;
    private final List<FileSource> pythonPath = new ArrayList<>();
    private final Map<String, FileSource> files = new LinkedHashMap<>();
    private final Map<String, String> variables = new LinkedHashMap<>();
    private @Nullable String pythonExecutable;
    private @Nullable String prebuiltEnvironment;
    private Installer installer = Installer.PIP;
    private @Nullable String wheelDir;
    private CacheMode cacheMode = CacheMode.USE;
    private int gpusPerWorker;
    private long maxUploadSize = 2L << 30;
    private int maxConsecutiveFailures = 1000;
    private final Map<String, byte[]> parameters = new LinkedHashMap<>();
    private final Map<String, Class<?>> lookupMaps = new LinkedHashMap<>();
    private @Nullable Conversions conversions;
    private @Nullable PluginAdapter plugin;
    private @Nullable FunctionEx<Object, ?> inputFn;

    /**
     * Checks that a handler is named. Adding a stage does this too.
     *
     * @throws com.hazelcast.jet.JetException if a setting is missing, or two conflict
     */
    public void validate() {
        if (baseDir == null && handlerFile == null) {
            throw new InvalidPythonServiceConfigException(
                    "No Python code is named. Call setHandlerFile, or setBaseDir and setHandlerModule");
        }
        if (handlerModule == null) {
            throw new InvalidPythonServiceConfigException(
                    "The base directory is set, but not the module in it. Call setHandlerModule");
        }
        if (prebuiltEnvironment != null && (pythonExecutable != null || wheelDir != null)) {
            throw new InvalidPythonServiceConfigException(
                    "A prebuilt environment is used as it is, so it excludes setPythonExecutable and setWheelDir");
        }
    }

    /** The project directory, or null unless it is set as a path on this machine. */
    public @Nullable File baseDir() {
        return Locations.asFile(baseDir);
    }

    /**
     * Sets the project directory. Each member gets a copy, installs its {@code requirements.txt}, and runs its {@code
     * init.sh} before the workers start and its {@code cleanup.sh} after they stop. All three are optional.
     *
     * @throws com.hazelcast.jet.JetException if there is no such directory
     */
    public PythonServiceConfig setBaseDir(String baseDir) {
        if (handlerFile != null) {
            throw new IllegalArgumentException(
                    "A handler file is already set. For a project, use setBaseDir with setHandlerModule instead");
        }
        this.baseDir = Locations.directory(baseDir, "baseDir");
        return this;
    }

    /** The single handler file, or null unless it is set as a path on this machine. */
    public @Nullable File handlerFile() {
        return Locations.asFile(handlerFile);
    }

    /**
     * Sets one {@code .py} file as the whole project. The files next to it are ignored.
     *
     * @throws com.hazelcast.jet.JetException if there is no such file
     */
    public PythonServiceConfig setHandlerFile(String handlerFile) {
        if (baseDir != null || handlerModule != null) {
            throw new IllegalStateException(
                    "A handler file cannot be combined with a base directory, a handler module or another file");
        }
        String path = Arguments.text(handlerFile, "handlerFile");
        if (!path.endsWith(PYTHON_SUFFIX)) {
            throw new IllegalArgumentException("The handler file's name must end in .py: " + path);
        }
        this.handlerFile = Locations.file(path, "handlerFile");
        String name = Locations.lastName(path);
        this.handlerModule = name.substring(0, name.length() - PYTHON_SUFFIX.length());
        return this;
    }

    /** The handler's module, also when it comes from a handler file; null if neither is set. */
    public @Nullable String handlerModule() {
        return handlerModule;
    }

    /** Sets the module that holds the handler: {@code models.iris} is {@code models/iris.py} in the project. */
    public PythonServiceConfig setHandlerModule(String handlerModule) {
        if (handlerFile != null) {
            throw new IllegalStateException("A handler file is already set, and that is the handler module");
        }
        this.handlerModule = Arguments.text(handlerModule, "handlerModule");
        return this;
    }

    /** The handler's name within its module. */
    public String handlerFunction() {
        return handlerFunction;
    }

    /** Sets the handler's name within its module. The default is {@code transform_list}. */
    public PythonServiceConfig setHandlerFunction(String handlerFunction) {
        this.handlerFunction = Arguments.text(handlerFunction, "handlerFunction");
        return this;
    }

    /** Sets the most items that one call of the handler may get. By default the stage decides. */
    public PythonServiceConfig setMaxBatchSize(int items) {
        maxBatchSize = Arguments.atLeast(items, 1, "maxBatchSize");
        return this;
    }

    /**
     * Sets how long an item should stay in the stage under full load. The stage learns what the handler's calls cost, and
     * keeps each to a third of this, unless that would cost over half the throughput. The default is three seconds.
     */
    public PythonServiceConfig setLatencyTarget(Duration target) {
        latencyTarget = Arguments.positive(target, "latencyTarget");
        return this;
    }

    /**
     * Lets a batch that is not full wait this long for more items, though the worker is idle. A snapshot or the end of
     * the input sends it at once, and with timestamps it waits half a second at most.
     * By default nothing waits.
     */
    public PythonServiceConfig setLingerTime(Duration time) {
        Arguments.require(!time.isNegative(), "lingerTime must not be negative, but is " + time);
        lingerTime = time;
        return this;
    }

    /**
     * Has each member import the handler once and fork its workers from that process, so that they share a model's
     * memory and a lost worker is replaced at once. Threads, connections, GPU contexts and exit hooks do not
     * survive a fork: create
     * them in a {@code jetsnake.after_fork} hook. Needs Linux. Off by default.
     */
    public PythonServiceConfig setForkAfterImport(boolean fork) {
        forkAfterImport = fork;
        return this;
    }

    /** Sets the size of the largest input or result, up to 1 GiB. The default is 256 MiB. */
    public PythonServiceConfig setMaxItemSize(long bytes) {
        maxItemSize = (int) Arguments.inRange(bytes, 1, 1 << 30, "maxItemSize");
        return this;
    }

    /**
     * Has a worker killed if one call takes longer than this, counted from when Python starts on the batch. By
     * default there is no limit.
     */
    public PythonServiceConfig setCallTimeout(Duration timeout) {
        callTimeout = Arguments.positive(timeout, "callTimeout");
        return this;
    }

    /** Sets how long a call may run before a warning with its stack is logged. The default is one minute. */
    public PythonServiceConfig setSlowCallWarning(Duration threshold) {
        slowCallWarning = Arguments.positive(threshold, "slowCallWarning");
        return this;
    }

    /**
     * Limits a member's set-up, all attempts together, and separately each worker's import of the handler. The default
     * is 30 minutes.
     */
    public PythonServiceConfig setSetupTimeout(Duration timeout) {
        setupTimeout = Arguments.positive(timeout, "setupTimeout");
        return this;
    }

    /** Limits {@code cleanup.sh}, and separately each worker's exit hooks. The default is five minutes. */
    public PythonServiceConfig setCleanupTimeout(Duration timeout) {
        cleanupTimeout = Arguments.positive(timeout, "cleanupTimeout");
        return this;
    }

    /**
     * Has a worker that dies or times out replaced, up to this many times in a row, and the unanswered items sent to
     * the new one. The handler may then see an item twice and starts with fresh globals; each result is still emitted
     * once. An exception is not retried, unless it is {@code jetsnake.Retry}. The default is 0.
     */
    public PythonServiceConfig setMaxRetries(int retries) {
        maxRetries = Arguments.atLeast(retries, 0, "maxRetries");
        return this;
    }

    /**
     * Has a worker replaced between two batches once its resident memory is over this size. No item is seen twice,
     * but the handler starts with fresh globals. By default there is no limit.
     */
    public PythonServiceConfig setWorkerMemoryLimit(long bytes) {
        workerMemoryLimit = Arguments.inRange(bytes, 1, Long.MAX_VALUE, "workerMemoryLimit");
        return this;
    }

    /** Sets the members' interpreter, as a path or a name on their PATH. It overrides their own settings. */
    public PythonServiceConfig setPythonExecutable(String python) {
        pythonExecutable = Arguments.text(python, "pythonExecutable");
        return this;
    }

    /**
     * Has the stage run in a virtual or conda environment that exists under this absolute path on every member. The
     * project's requirements are not installed; its scripts still run, with that environment active.
     */
    public PythonServiceConfig setPrebuiltEnvironment(String directory) {
        String path = Arguments.text(directory, "prebuiltEnvironment");
        Arguments.require(path.startsWith("/"), "prebuiltEnvironment must be an absolute path, but is " + path);
        prebuiltEnvironment = path;
        return this;
    }

    /** Sets what installs {@code requirements.txt} and {@code pyproject.toml}. A {@code uv.lock} always takes uv. */
    public PythonServiceConfig setInstaller(Installer installer) {
        this.installer = requireNonNull(installer, "installer must not be null");
        return this;
    }

    /**
     * Has dependencies installed from this directory within the project, and no index asked. A project that lists no
     * dependencies gets all the wheels in it.
     */
    public PythonServiceConfig setWheelDir(String directory) {
        wheelDir = Arguments.text(directory, "wheelDir");
        return this;
    }

    /** Sets how the members' cache of environments and downloads is used. The default is {@link CacheMode#USE}. */
    public PythonServiceConfig setCacheMode(CacheMode mode) {
        cacheMode = requireNonNull(mode, "cacheMode must not be null");
        return this;
    }

    /** Sets an environment variable for the workers and the scripts. It is stored with the job, unencrypted. */
    public PythonServiceConfig setEnv(String name, String value) {
        Arguments.require(name.matches("[^=\\x00]+"), "'" + name + "' is not the name of an environment variable");
        Arguments.require(value.indexOf(0) < 0, "The value of " + name + " must not hold a NUL character");
        variables.put(name, value);
        return this;
    }

    /** Adds directories, {@code .py} files and {@code .zip} files to the search path, ahead of {@code PYTHONPATH}. */
    public PythonServiceConfig addPythonPath(String... locations) {
        for (String location : locations) {
            pythonPath.add(Locations.importable(location));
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
     * Deals each member's GPUs to its workers in turn, this many to each, through {@code CUDA_VISIBLE_DEVICES}.
     * Workers share if there are too few. By default every worker sees them all.
     */
    public PythonServiceConfig setGpusPerWorker(int gpus) {
        gpusPerWorker = Arguments.atLeast(gpus, 0, "gpusPerWorker");
        return this;
    }

    /** Sets how much the stage may upload in all. The cluster keeps it in memory. The default is 2 GiB. */
    public PythonServiceConfig setMaxUploadSize(long bytes) {
        maxUploadSize = Arguments.inRange(bytes, 1, Long.MAX_VALUE, "maxUploadSize");
        return this;
    }

    /**
     * Has a {@code tryMap} stage fail the job once more than this many items in a row have failed on one worker, since
     * the fault is then hardly the items'. The default is 1,000.
     */
    public PythonServiceConfig setMaxConsecutiveFailures(int failures) {
        maxConsecutiveFailures = Arguments.atLeast(failures, 0, "maxConsecutiveFailures");
        return this;
    }

    /** Gives the handler a value in {@code jetsnake.context().parameters}. It crosses as an item would, up to 1 MiB. */
    public PythonServiceConfig setParameter(String name, @Nullable Object value) {
        try {
            parameters.put(Arguments.text(name, "name"), ValueWriter.pickle(value, MAX_PARAMETER_SIZE, conversions()));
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
        lookupMaps.put(Arguments.text(name, "name"), requireNonNull(keyType, "keyType must not be null"));
        return this;
    }

    /** Sets the Java object that the workers can call. It is serialized with the job, and its class must reach the members. */
    public PythonServiceConfig setPlugin(PythonPlugin plugin) {
        this.plugin = new PluginAdapter(requireNonNull(plugin, "plugin must not be null"));
        return this;
    }

    /**
     * Has Python get only what this function picks from each item, such as an entry's value. In a {@code tryMap} stage
     * the whole item stays with the result. The function must be quick, and may be called more than once for an item.
     */
    @SuppressWarnings("unchecked")
    public <T> PythonServiceConfig setInputFn(FunctionEx<T, ?> inputFn) {
        this.inputFn = (FunctionEx<Object, ?>) requireNonNull(inputFn, "inputFn must not be null");
        return this;
    }

    /**
     * Has a class of yours, and its subclasses, cross as a simpler one in both directions, wherever it occurs. It comes
     * before the built-in rules, except those for strings, booleans and boxed numbers. The functions must be quick.
     *
     * <pre>{@code config.addConverter(Money.class, String.class, Money::toString, Money::parse);}</pre>
     */
    @SuppressWarnings("unchecked")
    public <T, F> PythonServiceConfig addConverter(
            Class<T> type,
            Class<F> form,
            FunctionEx<? super T, ? extends F> toPython,
            FunctionEx<? super F, ? extends T> fromPython) {
        return convert(type, form, toPython, Optional.of((FunctionEx<Object, ?>)
                requireNonNull(fromPython, "fromPython must not be null")));
    }

    /** Like {@link #addConverter(Class, Class, FunctionEx, FunctionEx)}, for a class that only goes to Python. */
    public <T> PythonServiceConfig addConverter(Class<T> type, FunctionEx<? super T, ?> toPython) {
        return convert(type, Object.class, toPython, Optional.empty());
    }

    /**
     * Lets a result omit fields that may be null, and carry fields that its class lacks, which are dropped. Java and
     * Python can then be deployed apart. Off by default, since a misspelt name goes unnoticed.
     */
    public PythonServiceConfig setLenientResults(boolean lenient) {
        conversions = new Conversions(conversions().converters(), lenient);
        return this;
    }

    ProcessorMetaSupplier toVertex(GeneralStage<?> upstream, Step step) {
        String module = requireNonNull(handlerModule);
        EnvironmentSpec environment = new EnvironmentSpec(
                baseDir != null
                        ? new FileSource("", baseDir)
                        : new FileSource(module + PYTHON_SUFFIX, requireNonNull(handlerFile)),
                pythonPath,
                List.copyOf(files.values()),
                variables,
                pythonExecutable,
                prebuiltEnvironment,
                installer == Installer.UV,
                wheelDir,
                EnvironmentSpec.CacheUse.valueOf(cacheMode.name()),
                gpusPerWorker);
        WorkerSpec worker = new WorkerSpec(
                module,
                handlerFunction,
                step.kind(),
                step.resultType(),
                Math.min(maxBatchSize, step.maxBatchSize()),
                maxItemSize,
                callTimeout,
                slowCallWarning,
                maxRetries,
                maxConsecutiveFailures,
                workerMemoryLimit,
                setupTimeout,
                cleanupTimeout,
                latencyTarget,
                lingerTime,
                forkAfterImport,
                conversions);
        StageSpec spec = new StageSpec(
                environment,
                worker,
                System.getProperty("user.name"),
                parameters,
                lookupMaps,
                plugin == null ? null : plugin.id(),
                step.kind() == WorkerSpec.Kind.TRY_MAP ? PythonResult.Wrapper.INSTANCE : null,
                inputFn,
                PythonStages.idleTimeoutBefore(upstream));
        return PythonStages.prepare(upstream.getPipeline(), spec, plugin, maxUploadSize);
    }

    @SuppressWarnings("unchecked")
    private PythonServiceConfig convert(
            Class<?> type, Class<?> form, FunctionEx<?, ?> toPython, Optional<FunctionEx<Object, ?>> fromPython) {
        Arguments.require(
                !type.isAssignableFrom(form), "A converter's form must not be a " + type.getName() + " itself");
        Arguments.require(
                !type.isPrimitive()
                        && !List.of(
                                        String.class,
                                        Boolean.class,
                                        Byte.class,
                                        Short.class,
                                        Integer.class,
                                        Long.class,
                                        Float.class,
                                        Double.class)
                                .contains(type),
                type.getName() + " always crosses as it is");
        conversions = conversions()
                .with(new Conversions.Converter(
                        type,
                        form,
                        (FunctionEx<Object, ?>) requireNonNull(toPython, "toPython must not be null"),
                        fromPython.orElse(null)));
        return this;
    }

    private Conversions conversions() {
        return Objects.requireNonNullElse(conversions, Conversions.DEFAULT);
    }

    private PythonServiceConfig addFile(FileSource file) {
        Arguments.require(
                files.putIfAbsent(file.name(), file) == null, "A file named " + file.name() + " is already added");
        return this;
    }
}
