package io.jetsnake;

import static io.jetsnake.support.Jobs.failure;
import static io.jetsnake.support.Jobs.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.support.CapturedLog;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Wheels;
import io.jetsnake.support.WithProject;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ProcessEnvironmentTest extends WithProject {
    @Test
    void variablesReachWorkersAndScriptsAsTheyAre() {
        String value = "a b 'c' \"$(touch x)\" é\n";
        project.file("init.sh", "printf %s \"$ODD\" > seen");
        assertThat(run(project.each("os.environ[item] + open('seen').read()").setEnv("ODD", value), "ODD"))
                .containsExactly(value + value);
    }

    @Test
    void addedDirectoriesFilesAndZipsComeBeforeAnInheritedSearchPath() {
        Project extra = new Project(temporary)
                .file("lib/first.py", "VALUE = 'directory'")
                .file("second.py", "VALUE = 'file'")
                .file("libs.zip", Wheels.zip(Map.of("third.py", "VALUE = 'zip'")))
                .file("inherited/first.py", "VALUE = 'shadowed'")
                .file("inherited/fourth.py", "VALUE = 'inherited'")
                .file("inherited/struct.py", "raise RuntimeError('the worker imported this')");
        var config = project.each("__import__(item).VALUE")
                .setEnv("PYTHONPATH", extra.root() + "/inherited")
                .addPythonPath(
                        extra.root() + "/lib", "local:" + extra.root() + "/second.py", extra.root() + "/libs.zip");
        assertThat(run(config, "first", "second", "third", "fourth"))
                .containsExactly("directory", "file", "zip", "inherited");
    }

    @Test
    void outputIsUtf8InAnyLocale() {
        var config = project.each("print('é🐍') or item")
                .setEnv("LC_ALL", "C")
                .setEnv("PYTHONUTF8", "0")
                .setEnv("PYTHONCOERCECLOCALE", "0");
        try (CapturedLog log = new CapturedLog("com.hazelcast.jet.python")) {
            run(config, "a");
            assertThat(log.lines()).anyMatch(line -> line.endsWith("é🐍"));
        }
    }

    @Test
    void allWorkersHashAlikeWithTheUsersSeedIfThereIsOne() {
        assertThat(ofEachWorker(3, "hash('text')", Map.of()).stream().distinct())
                .hasSize(1);
        assertThat(ofEachWorker(2, "os.environ['PYTHONHASHSEED']", Map.of("PYTHONHASHSEED", "7")))
                .containsOnly("7");
    }

    @Test
    void threadCountsDefaultToTheWorkersShareAndYieldToTheUser() {
        String counts = "os.getenv('OMP_NUM_THREADS'), os.getenv('OPENBLAS_NUM_THREADS'), os.getenv('MKL_NUM_THREADS')";
        int cores = Runtime.getRuntime().availableProcessors();
        int half = Math.max(1, cores / 2);
        assertThat(ofEachWorker(1, counts, Map.of())).containsOnly(cores + " " + cores + " " + cores);
        assertThat(ofEachWorker(2, counts, Map.of("MKL_NUM_THREADS", "9"))).containsOnly(half + " " + half + " 9");
        assertThat(ofEachWorker(1, counts, Map.of("OMP_NUM_THREADS", "5"))).containsOnly("5 None None");
    }

    @Test
    void gpusAreDealtInTurnFromTheVisibleOnesOrElseFromTheDriver() {
        var config = reporting("os.environ['CUDA_VISIBLE_DEVICES']").setEnv("CUDA_VISIBLE_DEVICES", "4,5,6");
        assertThat(reports(config.setGpusPerWorker(2), 2)).containsExactlyInAnyOrder("4,5", "6,4");
        assertThat(failure(config.setGpusPerWorker(4), "a")).contains("CUDA_VISIBLE_DEVICES shows 3");

        Project driver = new Project(temporary).file("nvidia-smi", "#!/bin/sh\necho GPU-a\necho GPU-b\n");
        driver.root().resolve("nvidia-smi").toFile().setExecutable(true);
        config = reporting("os.environ['CUDA_VISIBLE_DEVICES']")
                .setEnv("PATH", driver.root().toString());
        assertThat(reports(config.setGpusPerWorker(1), 3)).containsExactlyInAnyOrder("GPU-a", "GPU-b", "GPU-a");
    }

    private List<String> ofEachWorker(int workers, String expression, Map<String, String> variables) {
        PythonServiceConfig config = reporting(expression);
        variables.forEach(config::setEnv);
        return reports(config, workers);
    }

    private PythonServiceConfig reporting(String expression) {
        project = new Project(temporary);
        return project.handler(
                "import os\nwith open('$OUT/report', 'a') as f: print(" + expression + ", file=f)\n" + Project.ECHO);
    }

    private List<String> reports(PythonServiceConfig config, int workers) {
        run(Jobs.member(), List.of("a"), Jobs.workers(config, workers));
        assertThat(project.evidence("report")).hasSize(workers);
        return project.evidence("report");
    }
}
