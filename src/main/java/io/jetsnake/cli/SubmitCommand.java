package io.jetsnake.cli;

import io.jetsnake.client.Resources;
import io.jetsnake.client.UsageException;
import io.jetsnake.client.gateway.ProgramRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "submit", description = "Runs a Python program or a Java job, with Jetsnake shipped along.")
final class SubmitCommand extends ClusterCommand {
    @Parameters(
            index = "0",
            paramLabel = "APP.py|JOB.jar",
            description = "A program gets the cluster from jetsnake.connect(), "
                    + "and a jar's main from Hazelcast.bootstrappedInstance().")
    private Path program;

    @Parameters(
            index = "1..*",
            paramLabel = "ARGUMENT",
            description = "For the program. Put -- before any that looks like a flag of ours.")
    private List<String> arguments = new ArrayList<>();

    @Option(
            names = "--py-files",
            split = ",",
            paramLabel = "PATH",
            description = "Directories, .py and .zip files for the program and its workers to import from.")
    private List<Path> pyFiles = new ArrayList<>();

    @Option(names = "--python", paramLabel = "PROGRAM", description = "The interpreter of the program and its workers.")
    private @Nullable String python;

    @Option(
            names = "--driver-python",
            paramLabel = "PROGRAM",
            description =
                    "That of the program alone. Default: --python, JETSNAKE_DRIVER_PYTHON, JETSNAKE_PYTHON, python3.")
    private @Nullable String driverPython;

    @Option(names = "--jars", split = ",", paramLabel = "JAR", description = "Further jars that a Java job needs.")
    private List<Path> others = new ArrayList<>();

    @Option(names = "--class", paramLabel = "NAME", description = "Default: the jar's Main-Class.")
    private @Nullable String mainClass;

    @Option(names = "--name", paramLabel = "NAME", description = "Of a Java job.")
    private @Nullable String name;

    /** After the program's name, the flags that we do not know are its own. So is --config, which many programs have. */
    static void leaveFlagsToTheProgram(CommandLine submit, List<String> arguments) {
        CommandLine.Model.CommandSpec spec =
                submit.setUnmatchedOptionsArePositionalParams(true).getCommandSpec();
        for (int at = 1; at < arguments.size() && !arguments.get(at).matches("--config(=.*)?"); at++) {
            CommandLine.Model.OptionSpec flag = spec.optionsMap().get(arguments.get(at));
            if (flag != null) {
                at += flag.arity().min();
            } else if (!arguments.get(at).startsWith("-")) {
                spec.remove(spec.findOption("--config"));
                return;
            }
        }
    }

    @Override
    int run(Resources resources) throws Exception {
        if (program.toString().endsWith(".py")) {
            return runner().run(resources);
        }
        if (!pyFiles.isEmpty() || python != null || driverPython != null) {
            throw new UsageException("--py-files, --python and --driver-python are for a .py program");
        }
        new JarSubmission(program, others, mainClass, name, arguments).run(cluster, resources);
        return 0;
    }

    private ProgramRunner runner() throws IOException {
        if (!others.isEmpty() || mainClass != null || name != null) {
            throw new UsageException(
                    "--jars, --class and --name are for a jar. Put -- before flags that are the program's");
        }
        List<String> command = new ArrayList<>(List.of(interpreter(), existing(program)));
        command.addAll(arguments);
        List<String> files = new ArrayList<>();
        for (Path file : pyFiles) {
            files.add(existing(file));
        }
        Map<String, String> settings = new HashMap<>(cluster.asVariables());
        if (python != null) {
            settings.put("JETSNAKE_WORKER_PYTHON", python);
        }
        return new ProgramRunner(command, files, settings);
    }

    private String interpreter() {
        return Stream.of(
                        driverPython, python, System.getenv("JETSNAKE_DRIVER_PYTHON"), System.getenv("JETSNAKE_PYTHON"))
                .filter(choice -> choice != null && !choice.isBlank())
                .findFirst()
                .orElse("python3");
    }

    private static String existing(Path file) throws NoSuchFileException {
        if (!Files.exists(file)) {
            throw new NoSuchFileException(file.toString());
        }
        return file.toAbsolutePath().normalize().toString();
    }
}
