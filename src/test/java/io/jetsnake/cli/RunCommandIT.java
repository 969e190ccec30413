package io.jetsnake.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.jetsnake.client.records.Json;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Ports;
import io.jetsnake.support.Project;
import io.jetsnake.support.Shell;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.io.BufferedReader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The commands that need no cluster. */
class RunCommandIT extends WithProject {
    private static final String ECHO = "python-handlers/echo.py";

    private Launcher jetsnake;

    @BeforeEach
    void createLauncher() {
        jetsnake = new Launcher(temporary);
    }

    @Test
    void linesComeOutInOrderAtAnyParallelismAndNoneIsLostToASlowReader() throws Exception {
        List<String> lines = Jobs.numbers(300_000);
        Path input = Files.writeString(temporary.resolve("input"), "\uFEFF" + String.join("\r\n", lines));
        Process process = jetsnake.start("run", ECHO, "--parallelism", 3, "--input", input);
        try (BufferedReader output = process.inputReader(UTF_8)) {
            // The pipe holds little more than this, so the command has to wait for us.
            Waiting.await().until(() -> process.getInputStream().available() > 30_000);
            assertThat(output.lines()
                            .toList()
                            .equals(lines.stream().map(line -> "echo-" + line).toList()))
                    .isTrue();
            assertThat(process.waitFor()).isZero();
        } finally {
            process.destroy();
        }
        assertThat(temporary.resolve("stderr")).isEmptyFile();
    }

    @Test
    void pipedRowsAreAnsweredAsTheyArriveAndAnInterruptCleansUp() throws Exception {
        project.file("cleanup.sh", "echo ran > $OUT/cleanup").each("{'n': item['n'], 'pid': os.getpid()}");
        Process process = jetsnake.start("run", project.root(), "--format", "csv");
        try (Writer input = process.outputWriter(UTF_8);
                BufferedReader output = process.inputReader(UTF_8)) {
            input.append("n\n1\n").flush();
            assertThat(output.readLine()).isEqualTo("n,pid");
            assertThat(output.readLine()).startsWith("1,");
            input.append("2\n").flush();
            String worker = output.readLine().substring("2,".length());

            // The JVM treats this as it does Ctrl-C, whose signal a build in the background may have set to be ignored.
            process.toHandle().destroy();

            assertThat(process.waitFor(60, SECONDS)).isTrue();
            assertThat(Waiting.isRunning(worker)).isFalse();
        } finally {
            process.destroy();
        }
        assertThat(project.evidence("cleanup")).containsExactly("ran");
        assertThat(temporary.resolve("local")).isDirectoryNotContaining("glob:**/jetsnake-run-*");
        assertThat(temporary.resolve("stderr")).isEmptyFile();
    }

    @Test
    void guardedFormulasAreCountedAndAFlagLeavesThemAlone() throws Exception {
        project.each("item");
        String table = "a,b\n=1,@x\n";

        Shell guarded = jetsnake.run(table, "run", project.root(), "--format", "csv");
        Shell plain = jetsnake.run(table, "run", project.root(), "--format", "csv", "--no-formula-guard");

        assertThat(guarded.output().lines()).containsExactly("a,b", "'=1,'@x");
        assertThat(guarded.err()).contains("2 cells", "--no-formula-guard");
        assertThat(plain.output().lines()).containsExactly("a,b", "=1,@x");
        assertThat(plain.err()).isEmpty();
    }

    @Test
    @Tag("slow")
    void aSlowReaderOfLargeResultsFillsNoHeap() throws Exception {
        project.each("print(file=open('$OUT/made', 'a')) or item.ljust(100_000)");
        Path input = Files.write(temporary.resolve("in.txt"), Jobs.numbers(4000));
        Process command = jetsnake.start("run", project.root(), "--input", input);
        try {
            project.awaitEvidence("made", 1);
            int[] made = {0};
            Waiting.await()
                    .pollInterval(Duration.ofSeconds(1))
                    .until(() -> made[0] == (made[0] = project.evidence("made").size()));

            assertThat(made[0]).as("results of 100 KB, with a heap of 128 MB").isLessThan(1000);
            assertThat(command.inputReader().lines().map(String::strip).toList())
                    .isEqualTo(Jobs.numbers(4000));
            assertThat(command.waitFor()).isZero();
        } finally {
            command.destroyForcibly().waitFor(30, SECONDS);
        }
    }

    @Test
    void textAndKeysThatWouldChangeOnTheWayAreBadRecords() throws Exception {
        project.each("eval(item)");
        Path errors = temporary.resolve("errors.jsonl");
        String input = "\"'\\ud83d'\"\n\"[chr(0xd83d)]\"\n\"{1: 2, '1': 3}\"\n\"'\\ud83d\\ude00'\"\n";

        Shell run = jetsnake.run(input, "run", project.root(), "--format", "jsonl", "--errors", errors);

        assertThat(run.output()).isEqualTo("\"😀\"\n");
        assertThat(Files.readAllLines(errors))
                .satisfiesExactly(
                        first -> assertThat(first).contains("it has an unpaired surrogate"),
                        second -> assertThat(second).contains("its result has an unpaired surrogate"),
                        third -> assertThat(third).contains("Duplicate field '1'"));
    }

    @Test
    void badRecordsGoToTheirFileWithTheirLinesAndTheProfileShowsTheHandler() throws Exception {
        project.handler(
                "import jetsnake\n@jetsnake.per_item\ndef invert(row):\n    return {**row, 'y': 1 / float(row['x']) * int(jetsnake.context().parameters['k'])}");
        Path input = Files.writeString(
                temporary.resolve("in.csv"), "x;note\r\n2;=1+1\r\n\r\n0;\"two\nlines\"\r\n1;too;many\r\n-4;é\r\n");
        Path output = temporary.resolve("out.csv");
        Path errors = temporary.resolve("errors.jsonl");
        Shell run = jetsnake.run(
                "",
                "run",
                project.root(),
                "--handler",
                ":invert",
                "--param",
                "k=2",
                "--input",
                input,
                "--output",
                output,
                "--errors",
                errors,
                "--profile");

        assertThat(run.output()).isEmpty();
        assertThat(run.err()).contains("2 bad records are in", "invert (handler.py:2)");
        assertThat(output).usingCharset(UTF_8).hasContent("x,note,y\n2,'=1+1,1.0\n-4,é,-0.5");
        List<String> bad = Files.readAllLines(errors);
        assertThat(bad).hasSize(2);
        JsonNode first = Json.MAPPER.readTree(bad.get(0));
        assertThat(List.of(
                        first.get("line").asInt(),
                        first.at("/input/note").asText(),
                        first.get("kind").asText()))
                .containsExactly(4, "two\nlines", "exception");
        assertThat(first.fieldNames()).toIterable().containsExactly("line", "input", "error", "kind", "details");
        assertThat(first.get("error").asText()).startsWith("ZeroDivisionError");
        assertThat(first.get("details").asText()).contains("File \"" + project.root());
        assertThat(bad.get(1)).contains("\"line\":6", "\"input\":\"1;too;many\"", "it has 3 fields");
    }

    @Test
    void aFailedRunShowsTheTracebackAndKeepsTheOldOutput() throws Exception {
        project.each("str(1 / (int(item) - 4999))");
        Path output = Files.writeString(project.out().resolve("kept.txt"), "earlier results");
        Shell run = jetsnake.run(String.join("\n", Jobs.numbers(5000)), "run", project.root(), "--output", output);
        assertThat(run.code()).isEqualTo(1);
        assertThat(run.err())
                .contains("ZeroDivisionError", "File \"" + project.root().resolve("handler.py"), "add --errors FILE")
                .doesNotContain("\tat ", "Exception in");
        assertThat(output).hasContent("earlier results");
        assertThat(project.out().toFile().list()).hasSize(1);
    }

    @Test
    void aFailedImportShowsTheUsersOwnFileAndBlamesNoRecord() throws Exception {
        Path file = Files.writeString(project.out().resolve("broken.py"), "import neighbour");
        Shell run = jetsnake.run("a", "run", file);
        assertThat(run.code()).isEqualTo(1);
        assertThat(run.err())
                .contains("File \"" + file + "\", line 1", "A file runs alone")
                .doesNotContain("--errors");
    }

    @Test
    void mistakesGetOneLineAndTheirOwnExitCode() throws Exception {
        Map<List<String>, String> mistakes = Map.of(
                List.of("run", "missing.py"), "is not a file",
                List.of("run", ECHO, "--input", "missing.txt"), "missing.txt: no such file",
                List.of("run", ECHO, "--call-timeout", "5"), "is not a time such as",
                List.of("run", ECHO, "--cluster", "127.0.0.1:port"), "'127.0.0.1:port' is not an address",
                List.of("run", ECHO, "--format", "jsonl"), "line 1 of the input: it is not one whole JSON value",
                List.of("submit", "README.md"), "README.md is not a jar");
        for (var mistake : mistakes.entrySet()) {
            Shell run = jetsnake.run("{oops", mistake.getKey().toArray());
            assertThat(run.err()).contains(mistake.getValue()).doesNotContain("\tat ");
            assertThat(run.code()).as(run.err()).isEqualTo(2);
        }
        String nobody = "127.0.0.1:" + Ports.free(1).get(0);
        Shell run = jetsnake.run("", "jobs", "--cluster", nobody);
        assertThat(run.code()).isEqualTo(3);
        assertThat(run.err()).contains(nobody).hasLineCount(1);
    }

    @Test
    void aMemberWithoutPythonSaysWhatToDo() throws Exception {
        List<String> command =
                List.of(System.getProperty("java.home") + "/bin/java", "-jar", "target/jetsnake-cli.jar", "run", ECHO);
        Shell run = Shell.run(Map.of("PATH", project.root().toString()), "a\n".getBytes(UTF_8), command);
        assertThat(run.code()).isEqualTo(1);
        assertThat(run.err()).contains("cannot use 'python3'", "Install Python 3.7 or newer");
    }

    @Test
    void checkWarmsTheCacheWhichCanBeListedAndPruned() throws Exception {
        project.file("init.sh", "touch \"$JETSNAKE_CACHE/model\"").handler(Project.ECHO);
        assertThat(jetsnake.run("", "check", project.root()).output())
                .containsPattern("Python +3\\.\\d+")
                .contains(temporary.resolve("local").toString(), "handler:transform_list is built and imported")
                .containsPattern("Uploads +on");
        assertThat(jetsnake.run("", "cache").output()).contains("files kept by init.sh");
        assertThat(jetsnake.run("", "cache", "prune").output()).contains("is empty");
    }

    @Test
    @Tag("slow")
    void tuneMeasuresTheCandidatesAndWritesJsonAndAPage() throws Exception {
        project.file("<b>.py", "import time\ndef transform_list(items):\n    time.sleep(0.02)\n    return items");
        Path page = temporary.resolve("report.html");
        Shell run = jetsnake.run(
                "a\nb\n",
                "tune",
                project.root() + "/<b>.py",
                "--parallelism",
                1,
                "--batch-size",
                "1,64",
                "--exhaustive",
                "--repeats",
                2,
                "--budget",
                "12s",
                "--json",
                "--profile",
                "--report",
                page);
        JsonNode report = Json.MAPPER.readTree(run.output());
        assertThat(report.get("measurements")).hasSize(2);
        assertThat(report.at("/recommended/batchSize").asInt()).isEqualTo(64);
        assertThat(report.at("/measurements/0/memoryMiB/min").asDouble()).isPositive();
        assertThat(report.get("bottleneck").asText()).isEqualTo("per_call_overhead");
        assertThat(report.at("/profile/0/function").asText()).contains("sleep");
        assertThat(page)
                .content()
                .contains("--max-batch-size 64", "max_batch_size=64", "Tuning &lt;b&gt;")
                .doesNotContain("<b>", "http");
    }

    @Test
    @Tag("slow")
    void tuneStartsFromNoMaximumAndRefusesARateThatNothingKeepsUpWith() throws Exception {
        project.handler("import time\ndef transform_list(items):\n    time.sleep(0.01 * len(items))\n    return items");
        Function<String, List<Object>> tune = rate -> List.of(
                "tune",
                project.root(),
                "--parallelism=1",
                "--batch-size=none",
                "--repeats=1",
                "--budget=24s",
                "--json",
                "--rate=" + rate);
        JsonNode report = Json.MAPPER.readTree(
                jetsnake.run("a\n", tune.apply("10").toArray()).output());
        assertThat(report.get("recommended")).isEqualTo(report.get("baseline"));
        assertThat(report.at("/recommended/batchSize").asInt()).isEqualTo(Integer.MAX_VALUE);
        assertThat(report.at("/measurements/0/p99Millis/min").asDouble()).isGreaterThanOrEqualTo(10);
        assertThat(jetsnake.run("a\n", tune.apply("200").toArray()).err()).contains("no setting is within the bounds");
    }

    @Test
    void workersAreSharedByTheLanesAndTheOutputKeepsItsOrder() throws Exception {
        project.handler(
                "import os\nprint(os.getpid(), file=open('$OUT/pids', 'a'))\ndef transform_list(items): return items");
        String lines = String.join("\n", Jobs.numbers(20_000)) + "\n";
        assertThat(jetsnake.run(lines, "run", project.root(), "--parallelism", 2, "--workers", "3-3")
                        .output())
                .isEqualTo(lines);
        assertThat(project.evidence("pids")).hasSize(3);
        assertThat(jetsnake.run("", "run", project.root(), "--workers", "3-2").err())
                .contains("--workers: the maximum of workers");
    }

    @Test
    void completionKnowsTheCommandsAndFlags() throws Exception {
        assertThat(jetsnake.run("", "generate-completion").output())
                .contains("complete -F", "tune", "--max-batch-size");
    }

    @Test
    void aFolderOfArraysAndPackedLinesIsReadAndTheOutputIsPacked() throws Exception {
        project.each("{'n': 1 // item['n'] * 10}");
        Path folder = Files.createDirectories(temporary.resolve("in/dt=1")).getParent();
        Files.writeString(folder.resolve("dt=1/a.json"), "[\n {\"n\": 1},\n {\"n\": 0}\n]");
        try (var packed = new GZIPOutputStream(Files.newOutputStream(folder.resolve("z.jsonl.gz")))) {
            packed.write("{\"n\": -1}\n".getBytes(UTF_8));
        }
        Path output = temporary.resolve("out.csv.gz");
        Path errors = temporary.resolve("errors.jsonl");

        jetsnake.run("", "run", project.root(), "--input", folder, "--output", output, "--errors", errors)
                .output();
        Shell chosen = jetsnake.run("", "run", project.root(), "--input", folder + "/*.gz");

        try (var unpacked = new GZIPInputStream(Files.newInputStream(output))) {
            assertThat(new String(unpacked.readAllBytes(), UTF_8).lines()).containsExactly("n", "10", "-10");
        }
        assertThat(errors).content().contains("\"line\":3", "dt=1/a.json");
        assertThat(chosen.output().lines()).containsExactly("{\"n\":-10}");
    }

    @Test
    void whatCannotBeReadOrWrittenIsRefusedByName() throws Exception {
        Path parquet = Files.writeString(temporary.resolve("data"), "PAR1\025\004");
        Path output = temporary.resolve("o.parquet");

        Shell reading = jetsnake.run("", "run", ECHO, "--input", parquet);
        Shell writing = jetsnake.run("a\n", "run", ECHO, "--output", output);

        assertThat(List.of(reading, writing)).allSatisfy(refused -> {
            assertThat(refused.code()).isEqualTo(2);
            assertThat(refused.err()).contains("Parquet");
        });
        assertThat(output).doesNotExist();
    }
}
