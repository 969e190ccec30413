package io.jetsnake;

import static io.jetsnake.support.Jobs.failure;
import static io.jetsnake.support.Jobs.run;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import io.jetsnake.support.CapturedLog;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Wheels;
import io.jetsnake.support.WithProject;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class ProcessEnvironmentTest extends WithProject {
    private static final String GPUS = "os.environ['CUDA_VISIBLE_DEVICES'], os.environ.get('CUDA_DEVICE_ORDER')";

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
    void gpusAreDealtInTurnAsIndexesInPciOrderUnlessTheOperatorHasNumberedThem() {
        Project driver =
                new Project(temporary).file("nvidia-smi", "#!/bin/sh\necho GPU-aa\necho GPU-bb\necho GPU-cc\n");
        driver.root().resolve("nvidia-smi").toFile().setExecutable(true);
        Supplier<PythonServiceConfig> config =
                () -> reporting(GPUS).setEnv("PATH", driver.root().toString()).setGpusPerWorker(1);

        assertThat(reports(config.get(), 4))
                .containsExactlyInAnyOrder("0 PCI_BUS_ID", "1 PCI_BUS_ID", "2 PCI_BUS_ID", "0 PCI_BUS_ID");
        assertThat(reports(config.get().setEnv("CUDA_VISIBLE_DEVICES", "GPU-c,GPU-aa"), 2))
                .containsExactlyInAnyOrder("2 PCI_BUS_ID", "0 PCI_BUS_ID");
        assertThat(reports(config.get().setEnv("CUDA_VISIBLE_DEVICES", "MIG-x"), 1))
                .containsExactly("MIG-x None");
        var numbered = config.get().setEnv("CUDA_VISIBLE_DEVICES", "4,5,6");
        assertThat(reports(numbered.setGpusPerWorker(2), 2)).containsExactlyInAnyOrder("4,5 None", "6,4 None");
        assertThat(failure(numbered.setGpusPerWorker(4), "a")).contains("CUDA_VISIBLE_DEVICES shows 3");
    }

    @Test
    void gpusAreDealtAcrossStagesAndJobsAndGivenBack() {
        var config = reporting(GPUS).setEnv("CUDA_VISIBLE_DEVICES", "0,1,2").setGpusPerWorker(1);
        Job first = Jobs.startEndless(config, Jobs.newList());
        project.awaitEvidence("report", 1);
        for (int i = 0; i < 2; i++) {
            run(
                    Jobs.member(),
                    List.of("a"),
                    stage -> Jobs.oneWorker(config)
                            .andThen(Jobs.oneWorker(config))
                            .apply(stage));
        }
        Jobs.cancel(first);
        assertThat(project.evidence("report"))
                .containsExactlyInAnyOrder("0 None", "1 None", "2 None", "1 None", "2 None");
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
