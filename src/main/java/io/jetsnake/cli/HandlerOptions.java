package io.jetsnake.cli;

import com.hazelcast.jet.JetException;
import io.jetsnake.CacheMode;
import io.jetsnake.Installer;
import io.jetsnake.PythonServiceConfig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags for {@link PythonServiceConfig}'s settings. */
public final class HandlerOptions {
    public static final String PROJECT = "A project directory or one .py file; or local:/PATH on the members.";

    @Option(
            names = "--handler",
            paramLabel = "MODULE[:FUNCTION]",
            description = "Default: handler:transform_list. For a file, :FUNCTION.")
    private String handler = "";

    @Option(names = "--param", paramLabel = "NAME=VALUE", description = "A string for jetsnake.context().parameters.")
    private Map<String, String> parameters = new LinkedHashMap<>();

    @Option(
            names = "--env",
            paramLabel = "NAME=VALUE",
            description = "An environment variable for Python and the scripts.")
    private Map<String, String> variables = new LinkedHashMap<>();

    @Option(
            names = "--file",
            paramLabel = "NAME=URI",
            description = "A file for the working directory. A URL may end in #sha256=HEX.")
    private Map<String, String> files = new LinkedHashMap<>();

    @Option(names = "--python-path", paramLabel = "PATH", description = "A directory, .py or .zip file to import from.")
    private List<String> pythonPath = new ArrayList<>();

    @Option(
            names = "--lookup-map",
            paramLabel = "NAME[:int|:long]",
            description = "A map to read. Its keys are strings by default.")
    private List<String> lookupMaps = new ArrayList<>();

    @Option(names = "--python", paramLabel = "PROGRAM", description = "The members' interpreter.")
    private @Nullable String python;

    @Option(
            names = "--prebuilt",
            paramLabel = "DIR",
            description = "A virtual or conda environment on the members, used as it is.")
    private @Nullable String prebuilt;

    @Option(names = "--installer", paramLabel = "pip|uv", description = "Default: pip.")
    private @Nullable Installer installer;

    @Option(
            names = "--wheel-dir",
            paramLabel = "DIR",
            description = "A directory in the project to install from, with no index.")
    private @Nullable String wheelDir;

    @Option(names = "--cache", paramLabel = "use|refresh|bypass", description = "Default: use.")
    private @Nullable CacheMode cacheMode;

    @Option(names = "--gpus-per-worker", paramLabel = "N", description = "Deals the GPUs to the workers.")
    private @Nullable Integer gpus;

    @Option(names = "--latency-target", paramLabel = "TIME", description = "Bounds the batches. Default: 3s.")
    private @Nullable Duration latencyTarget;

    @Option(names = "--linger-time", paramLabel = "TIME", description = "How long a batch waits to fill. Default: 0s.")
    private @Nullable Duration lingerTime;

    @Option(
            names = "--fork-after-import",
            description = "Forks the workers from one import, so that they share a model.")
    private boolean fork;

    @Option(
            names = "--call-timeout",
            paramLabel = "TIME",
            description = "Kills a worker whose call takes longer, such as 30s.")
    private @Nullable Duration callTimeout;

    @Option(names = "--slow-call-warning", paramLabel = "TIME", description = "Default: 1m.")
    private @Nullable Duration slowCallWarning;

    @Option(names = "--setup-timeout", paramLabel = "TIME", description = "Default: 30m.")
    private @Nullable Duration setupTimeout;

    @Option(names = "--cleanup-timeout", paramLabel = "TIME", description = "Default: 5m.")
    private @Nullable Duration cleanupTimeout;

    @Option(names = "--max-retries", paramLabel = "N", description = "Replaces a dead or timed-out worker. Default: 0.")
    private @Nullable Integer maxRetries;

    @Option(
            names = "--max-consecutive-failures",
            paramLabel = "N",
            description = "Bad records in a row. Default: 1000.")
    private @Nullable Integer maxFailures;

    @Option(
            names = "--worker-memory-limit",
            paramLabel = "SIZE",
            converter = Units.Size.class,
            description = "Recycles a worker above it.")
    private @Nullable Long memoryLimit;

    @Option(
            names = "--max-item-size",
            paramLabel = "SIZE",
            converter = Units.Size.class,
            description = "Default: 256m.")
    private @Nullable Long maxItemSize;

    @Option(
            names = "--max-upload-size",
            paramLabel = "SIZE",
            converter = Units.Size.class,
            description = "Default: 2g.")
    private @Nullable Long maxUploadSize;

    @Option(
            names = {"-v", "--verbose"},
            description = "Shows what Python, pip and the scripts print on an embedded member.")
    private boolean verbose;

    /** A new config each time. */
    public PythonServiceConfig toConfig(String project) {
        if (verbose) {
            Logging.verbose();
        }
        try {
            PythonServiceConfig config = withHandler(project);
            parameters.forEach(config::setParameter);
            variables.forEach(config::setEnv);
            files.forEach((name, uri) -> addFile(config, name, uri));
            pythonPath.forEach(config::addPythonPath);
            lookupMaps.forEach(map -> config.addLookupMap(
                    map.replaceFirst(":(int|long)$", ""),
                    map.endsWith(":int") ? Integer.class : map.endsWith(":long") ? Long.class : String.class));
            ifGiven(python, config::setPythonExecutable);
            ifGiven(prebuilt, config::setPrebuiltEnvironment);
            ifGiven(installer, config::setInstaller);
            ifGiven(wheelDir, config::setWheelDir);
            ifGiven(cacheMode, config::setCacheMode);
            ifGiven(gpus, config::setGpusPerWorker);
            ifGiven(latencyTarget, config::setLatencyTarget);
            ifGiven(lingerTime, config::setLingerTime);
            config.setForkAfterImport(fork);
            ifGiven(callTimeout, config::setCallTimeout);
            ifGiven(slowCallWarning, config::setSlowCallWarning);
            ifGiven(setupTimeout, config::setSetupTimeout);
            ifGiven(cleanupTimeout, config::setCleanupTimeout);
            ifGiven(maxRetries, config::setMaxRetries);
            ifGiven(maxFailures, config::setMaxConsecutiveFailures);
            ifGiven(memoryLimit, config::setWorkerMemoryLimit);
            ifGiven(maxItemSize, config::setMaxItemSize);
            ifGiven(maxUploadSize, config::setMaxUploadSize);
            config.validate();
            return config;
        } catch (IllegalArgumentException | JetException e) {
            throw Stop.mistake(String.valueOf(e.getMessage()));
        }
    }

    private PythonServiceConfig withHandler(String project) {
        String[] names = handler.split(":", 2);
        String module = names[0].replaceFirst("\\.py$", "").replace('/', '.');
        PythonServiceConfig config = new PythonServiceConfig();
        if (project.endsWith(".py")) {
            config.setHandlerFile(project);
            if (!module.isEmpty() && !module.equals(config.handlerModule())) {
                throw Stop.mistake(
                        "the file is the module, so --handler takes only a function, as in --handler :" + module);
            }
        } else if (module.isEmpty()
                && Files.isDirectory(Path.of(project))
                && !Files.exists(Path.of(project, "handler.py"))) {
            throw Stop.mistake(project + " has no handler.py. Name the module with --handler MODULE[:FUNCTION]");
        } else {
            config.setBaseDir(project).setHandlerModule(module.isEmpty() ? "handler" : module);
        }
        return names.length == 2 ? config.setHandlerFunction(names[1]) : config;
    }

    private static void addFile(PythonServiceConfig config, String name, String uri) {
        String[] parts = uri.split("#sha256=", 2);
        if (parts.length == 2) {
            config.addFile(name, parts[0], parts[1]);
        } else {
            config.addFile(name, uri);
        }
    }

    private static <T> void ifGiven(@Nullable T value, Consumer<T> setter) {
        if (value != null) {
            setter.accept(value);
        }
    }
}
