package io.jetsnake.internal.environment;

import static java.util.stream.Collectors.joining;

import io.jetsnake.internal.spec.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The environment variables of scripts and workers, as changes to the member's own. */
final class ProcessEnvironment {
    private static final String OPENMP_THREADS = "OMP_NUM_THREADS";
    private static final List<String> THREAD_COUNTS = List.of(
            OPENMP_THREADS,
            "OPENBLAS_NUM_THREADS",
            "MKL_NUM_THREADS",
            "BLIS_NUM_THREADS",
            "VECLIB_MAXIMUM_THREADS",
            "NUMEXPR_NUM_THREADS");

    private final Deployment.Plan plan;
    private final Map<String, String> inherited;
    private final Map<String, String> common;
    private final @Nullable Gpus gpus;

    /** The prefix is the root of the environment to activate. */
    ProcessEnvironment(Setup setup, Path prefix, List<Path> pythonPath) {
        plan = setup.plan();
        inherited = plan.variables();
        common = new HashMap<>(plan.jobVariables());
        common.put(Files.isDirectory(prefix.resolve("conda-meta")) ? "CONDA_PREFIX" : "VIRTUAL_ENV", prefix.toString());
        common.put("PATH", prefix.resolve("bin") + ":" + searchPath(inherited));
        common.put(
                "PYTHONPATH",
                Stream.concat(
                                pythonPath.stream(),
                                Stream.of(setup.directory().library(), inherited.getOrDefault("PYTHONPATH", "")))
                        .map(Object::toString)
                        .filter(entry -> !entry.isEmpty())
                        .collect(joining(":")));
        if (!plan.settings().has(Setting.PREBUILT_ENVIRONMENT)) {
            PackageInstaller.INTO_THE_ENVIRONMENT.forEach(common::putIfAbsent);
        }
        common.put("PYTHONUNBUFFERED", "1");
        common.put("PYTHONIOENCODING", "utf-8:backslashreplace");
        // From the job's id, so that it holds on every member and across restarts.
        common.put(
                "PYTHONHASHSEED",
                inherited.getOrDefault("PYTHONHASHSEED", Integer.toUnsignedString(Long.hashCode(plan.jobId()))));
        gpus = plan.settings().get(Setting.GPUS_PER_WORKER) == 0 ? null : Gpus.find(setup, common);
    }

    static String searchPath(Map<String, String> variables) {
        return variables.getOrDefault("PATH", "/usr/bin:/bin");
    }

    void set(String name, String value) {
        common.put(name, value);
    }

    Map<String, String> forScripts() {
        return common;
    }

    Map<String, String> forWorker(int index) {
        Map<String, String> variables = new HashMap<>(common);
        // The BLAS libraries fall back on OpenMP's count, and our defaults must not override a user's choice of that.
        if (!inherited.containsKey(OPENMP_THREADS)) {
            int share = Math.max(1, Runtime.getRuntime().availableProcessors() / plan.workerCount());
            THREAD_COUNTS.forEach(name -> variables.put(name, inherited.getOrDefault(name, Integer.toString(share))));
        }
        variables.put("JETSNAKE_SECRETS", String.join("\n", plan.logs().secrets())); // It masks them in its errors.
        if (gpus != null) {
            variables.putAll(gpus.variablesFor(
                    plan.gpus().dealTo(index, plan.settings().get(Setting.GPUS_PER_WORKER), gpus.names())));
        }
        return variables;
    }
}
