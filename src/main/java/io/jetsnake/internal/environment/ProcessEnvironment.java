package io.jetsnake.internal.environment;

import static java.util.stream.Collectors.joining;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.PermanentFailure;
import io.jetsnake.internal.process.Child;
import io.jetsnake.internal.process.Command;
import io.jetsnake.internal.process.OutputLog;
import io.jetsnake.internal.spec.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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
    private static final String VISIBLE_GPUS = "CUDA_VISIBLE_DEVICES";

    private final Deployment.Plan plan;
    private final Map<String, String> inherited;
    private final Map<String, String> common;
    private final List<String> gpus;

    /** The prefix is the root of the environment to activate. */
    ProcessEnvironment(Setup setup, Path prefix, List<Path> pythonPath) {
        plan = setup.plan();
        inherited = plan.variables();
        common = new HashMap<>(plan.settings().get(Setting.VARIABLES));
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
        common.put("PYTHONUNBUFFERED", "1");
        common.put("PYTHONIOENCODING", "utf-8:backslashreplace");
        // From the job's id, so that it holds on every member and across restarts.
        common.put(
                "PYTHONHASHSEED",
                inherited.getOrDefault("PYTHONHASHSEED", Integer.toUnsignedString(Long.hashCode(plan.jobId()))));
        gpus = plan.settings().get(Setting.GPUS_PER_WORKER) == 0 ? List.of() : findGpus(setup);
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
        int count = plan.settings().get(Setting.GPUS_PER_WORKER);
        if (count > 0) {
            variables.put(
                    VISIBLE_GPUS,
                    IntStream.range(index * count, (index + 1) * count)
                            .mapToObj(turn -> gpus.get(turn % gpus.size()))
                            .collect(joining(",")));
        }
        return variables;
    }

    private List<String> findGpus(Setup setup) {
        String visible = inherited.get(VISIBLE_GPUS);
        List<String> found = visible == null
                ? askDriver(setup)
                : Arrays.stream(visible.split(","))
                        .map(String::strip)
                        .takeWhile(id -> !id.isEmpty() && !id.equals("-1"))
                        .toList();
        if (found.size() < plan.settings().get(Setting.GPUS_PER_WORKER)) {
            throw new PermanentFailure("each worker is to get "
                    + plan.settings().get(Setting.GPUS_PER_WORKER) + " GPUs, but "
                    + (visible == null ? "nvidia-smi" : VISIBLE_GPUS) + " shows " + found.size() + " on this member");
        }
        return found;
    }

    /** By UUID, because CUDA and nvidia-smi may number the devices differently. */
    private List<String> askDriver(Setup setup) {
        List<String> lines = new CopyOnWriteArrayList<>();
        List<String> query = List.of("nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader");
        Child child = setup.supervisor()
                .spawn(new Command(query, setup.directory().project(), common), new OutputLog(lines::add));
        Deadline deadline = setup.deadline();
        return deadline.await(child.exit(), "nvidia-smi").isSuccess()
                ? lines.stream()
                        .map(String::strip)
                        .filter(line -> line.startsWith("GPU-"))
                        .toList()
                : List.of();
    }
}
