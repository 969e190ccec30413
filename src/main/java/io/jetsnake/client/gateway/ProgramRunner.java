package io.jetsnake.client.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.jetsnake.client.Failures;
import io.jetsnake.client.Resources;
import io.jetsnake.client.UsageException;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;

/**
 * Runs a Python program against a gateway in this JVM.
 *
 * @param command the interpreter, the program and its arguments
 * @param files absolute, to import from in the program and in its workers
 * @param settings variables that tell {@code jetsnake.connect()} what the command line said
 */
public record ProgramRunner(List<String> command, List<String> files, Map<String, String> settings) {
    /** Set by the launchers: the directories of our package and of those that it needs. */
    private static final String PACKAGES = "jetsnake.python.packages";
    /** Ctrl-C reaches the program too, which gets this long to end in its own way. */
    private static final int GRACE_SECONDS = 5;

    private static final int TERMINATE_SECONDS = 2;

    /** Returns the program's exit code. */
    public int run(Resources resources) throws Exception {
        Gateway gateway = Gateway.start(resources);
        Path library = resources.open(
                () -> Files.createTempDirectory("jetsnake-driver-"),
                directory -> FileUtils.deleteDirectory(directory.toFile()));
        copyPackages(library);
        // The watchdog ends the program if this JVM is killed.
        Process watchdog = resources.open(
                () -> start(new ProcessBuilder(
                                command.get(0),
                                "-I",
                                library.resolve("jetsnake/_driver/watchdog.py").toString(),
                                library.toString())
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .redirectError(ProcessBuilder.Redirect.DISCARD)),
                process -> process.destroyForcibly().waitFor(TERMINATE_SECONDS, SECONDS));
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
        prepare(builder.environment(), library, gateway);
        Process program = resources.open(() -> start(builder), ProgramRunner::end);
        PrintWriter lifeline = new PrintWriter(watchdog.getOutputStream(), true, UTF_8);
        lifeline.println(program.pid());
        return program.waitFor();
    }

    private void prepare(Map<String, String> variables, Path library, Gateway gateway) {
        List<String> path = new ArrayList<>();
        files.forEach(file -> path.add(file.endsWith(".py") ? new File(file).getParent() : file));
        path.add(library.toString());
        path.add(variables.getOrDefault("PYTHONPATH", ""));
        path.removeIf(String::isEmpty);
        variables.putAll(settings);
        variables.put("PYTHONPATH", String.join(File.pathSeparator, path));
        variables.put("JETSNAKE_PY_FILES", String.join(File.pathSeparator, files));
        variables.put("JETSNAKE_GATEWAY_PORT", Integer.toString(gateway.port()));
        variables.put("JETSNAKE_GATEWAY_SECRET", gateway.secret());
        variables.put("PYTHONUNBUFFERED", "1");
        variables.putIfAbsent("PYTHONHASHSEED", "0");
        variables.putIfAbsent(
                "OMP_NUM_THREADS", Integer.toString(Runtime.getRuntime().availableProcessors()));
    }

    /** Their own directory may be a site-packages, whose other content need not suit the program's interpreter. */
    private static void copyPackages(Path library) throws IOException {
        String packages = System.getProperty(PACKAGES);
        if (packages == null) {
            throw new UsageException(
                    "a Python program needs the jetsnake command, which knows where the Python package is");
        }
        for (String directory : packages.split(File.pathSeparator, -1)) {
            File source = new File(directory);
            FileUtils.copyDirectory(
                    source,
                    library.resolve(source.getName()).toFile(),
                    file -> !file.getName().endsWith(".jar"));
        }
    }

    private static Process start(ProcessBuilder builder) {
        try {
            return builder.start();
        } catch (IOException e) {
            throw new UsageException("cannot run the interpreter "
                    + builder.command().get(0) + " (" + Failures.describe(e) + "). Name another with --driver-python");
        }
    }

    private static void end(Process program) throws InterruptedException {
        if (!program.waitFor(GRACE_SECONDS, SECONDS)) {
            program.destroy();
            if (!program.waitFor(TERMINATE_SECONDS, SECONDS)) {
                program.destroyForcibly().waitFor(TERMINATE_SECONDS, SECONDS);
            }
        }
    }
}
