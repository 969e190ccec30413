package io.jetsnake;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.worker.WorkerSpec;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Says which Python code a stage runs, and how.
 *
 * <p>Name either one file, with {@link #setHandlerFile}, or a project, with {@link #setBaseDir} and {@link
 * #setHandlerModule}. A stage takes the settings and the files as they are when it is added to the pipeline, so one
 * config can be changed and used again. Not thread-safe.
 */
public class PythonServiceConfig implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final String PYTHON_SUFFIX = ".py";

    private @Nullable File baseDir;
    private @Nullable File handlerFile;
    private @Nullable String handlerModule;
    private String handlerFunction = "transform_list";
    private int maxBatchSize = Integer.MAX_VALUE;
    private int maxItemSize = 256 << 20;
    private @Nullable Duration callTimeout;
    private Duration slowCallWarning = Duration.ofMinutes(1);
    private Duration setupTimeout = Duration.ofMinutes(30);
    private Duration cleanupTimeout = Duration.ofMinutes(5);
    private int maxRetries;
    private long workerMemoryLimit;

    /**
     * Checks that a handler is named. Adding a stage does this too.
     *
     * @throws com.hazelcast.jet.JetException if a setting is missing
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
    }

    /** The project directory, or null if none is set. */
    public @Nullable File baseDir() {
        return baseDir;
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
        File directory = canonical(Arguments.text(baseDir, "baseDir"));
        if (!directory.isDirectory()) {
            throw new InvalidPythonServiceConfigException("The base directory " + directory + " is not a directory");
        }
        this.baseDir = directory;
        return this;
    }

    /** The single handler file, or null if none is set. */
    public @Nullable File handlerFile() {
        return handlerFile;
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
        File file = canonical(path);
        if (!file.isFile()) {
            throw new InvalidPythonServiceConfigException("The handler file " + file + " is not a file");
        }
        // A link is followed, and what it points to may have any name.
        String name = file.getName().endsWith(PYTHON_SUFFIX) ? file.getName() : new File(path).getName();
        this.handlerFile = name.equals(file.getName()) ? file : new File(path).getAbsoluteFile();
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
     * once. An exception is never retried. The default is 0.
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

    Path project() {
        return requireNonNull(baseDir != null ? baseDir : handlerFile).toPath();
    }

    WorkerSpec workerSpec(int stageMaxBatchSize) {
        return new WorkerSpec(
                requireNonNull(handlerModule),
                handlerFunction,
                Math.min(maxBatchSize, stageMaxBatchSize),
                maxItemSize,
                callTimeout,
                slowCallWarning,
                maxRetries,
                workerMemoryLimit,
                setupTimeout,
                cleanupTimeout);
    }

    private static File canonical(String path) {
        try {
            return new File(path).getCanonicalFile();
        } catch (IOException e) {
            throw new InvalidPythonServiceConfigException("Cannot resolve the path " + path + ": " + e.getMessage());
        }
    }
}
