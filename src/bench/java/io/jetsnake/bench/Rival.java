package io.jetsnake.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.jetsnake.client.records.Json;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A Python program that prints a JSON line when it is ready, and one for each that it gets. It ends with its input. */
final class Rival implements AutoCloseable {
    private final Process process;
    private final Path log;
    private final BufferedReader answers;
    private final JsonNode greeting;

    /** The installation is one of those that {@code bin/benchmark} makes. */
    Rival(String installation, String script, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Benchmark.WORK.resolve(installation + "/bin/python3").toString(), "src/bench/python/" + script));
        command.addAll(List.of(arguments));
        log = Benchmark.WORK.resolve(
                Path.of(script).getFileName() + (arguments.length == 1 ? "." + arguments[0] : "") + ".log");
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(log.toFile());
        Path sources = Path.of("src").toAbsolutePath();
        builder.environment()
                .put(
                        "PYTHONPATH",
                        sources.resolve("main/python") + File.pathSeparator + sources.resolve("bench/python"));
        builder.environment().remove("JAVA_OPTS");
        process = builder.start();
        answers = process.inputReader(UTF_8);
        greeting = answer();
    }

    JsonNode greeting() {
        return greeting;
    }

    Rate measure(String workload) throws IOException {
        request(workload);
        return rate();
    }

    JsonNode ask(String workload) throws IOException {
        request(workload);
        return answer();
    }

    void request(String workload) throws IOException {
        String line = Json.MAPPER.writeValueAsString(Map.of("workload", workload, "seconds", Throughput.SECONDS));
        process.getOutputStream().write((line + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    Rate rate() throws IOException {
        JsonNode figures = answer();
        return new Rate(
                figures.path("itemsPerSecond").asDouble(),
                figures.path("cpuSecondsPerMillion").asDouble(),
                figures.path("form").asText());
    }

    JsonNode answer() throws IOException {
        String line = answers.readLine();
        if (line == null) {
            throw new IOException("a contender has ended. See " + log);
        }
        return Json.MAPPER.readTree(line);
    }

    @Override
    public void close() throws IOException, InterruptedException {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.getOutputStream().close();
        process.waitFor(30, TimeUnit.SECONDS);
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }
}
