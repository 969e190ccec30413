package io.jetsnake.cli;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastException;
import io.jetsnake.cli.options.Units;
import io.jetsnake.cli.tune.TuneCommand;
import io.jetsnake.client.Failures;
import io.jetsnake.client.Logging;
import io.jetsnake.client.Resources;
import io.jetsnake.client.RunFailedException;
import io.jetsnake.client.UnreachableException;
import io.jetsnake.client.UsageException;
import io.jetsnake.client.records.BadInput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code jetsnake} command. */
@Command(
        name = "jetsnake",
        description = "Runs Python inside Hazelcast Jet.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpAutoWidth = true,
        versionProvider = Main.Version.class,
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {
            "0:Done.",
            "1:The job failed.",
            "2:A mistake in the arguments or the input.",
            "3:The cluster cannot be reached.",
            "130:Interrupted."
        })
public final class Main {
    private static final List<Class<?>> COMMANDS = List.of(
            RunCommand.class,
            TuneCommand.class,
            CheckCommand.class,
            SubmitCommand.class,
            JobsCommand.class,
            LogsCommand.class,
            StacksCommand.class,
            ProfileCommand.class,
            LifecycleCommand.Suspend.class,
            LifecycleCommand.Resume.class,
            LifecycleCommand.Restart.class,
            LifecycleCommand.Stop.class,
            LifecycleCommand.Cancel.class,
            CheckpointsCommand.class,
            StateCommand.class,
            UpdateCommand.class,
            StageCommand.Promote.class,
            StageCommand.Rollback.class,
            VersionsCommand.class,
            MemberCommand.class,
            CacheCommand.class,
            GatewayCommand.class,
            AutoComplete.GenerateCompletion.class);

    private Main() {}

    public static void main(String[] arguments) {
        Logging.quiet();
        Hazelcast.setOutOfMemoryHandler(new ExitOnOutOfMemory());
        CommandLine command = withCommandsFor(arguments)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .registerConverter(Duration.class, Units::duration)
                .setParameterExceptionHandler(Main::reportUsage)
                .setExecutionExceptionHandler(Main::report);
        CommandLine submit = command.getSubcommands().get("submit");
        if (submit != null) {
            SubmitCommand.leaveFlagsToTheProgram(submit, List.of(arguments));
        }
        System.exit(command.execute(arguments));
    }

    /** Reading every command's options takes a twentieth of a short run, so those that start in a hurry go without the others. */
    public static CommandLine withCommandsFor(String... arguments) {
        List<Class<?>> commands = switch (arguments.length == 0 ? "" : arguments[0]) {
            case "run" -> List.of(RunCommand.class);
            case "gateway" -> List.of(GatewayCommand.class);
            default -> COMMANDS;
        };
        CommandLine main = new CommandLine(new Main());
        commands.forEach(main::addSubcommand);
        return main;
    }

    private static int reportUsage(CommandLine.ParameterException error, String[] arguments) {
        CommandLine command = error.getCommandLine();
        command.getErr().println("jetsnake: " + error.getMessage());
        CommandLine.UnmatchedArgumentException.printSuggestions(error, command.getErr());
        command.getErr().println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return ExitCodes.USAGE;
    }

    private static int report(Exception error, CommandLine command, CommandLine.ParseResult parsed) throws Exception {
        Throwable root = Failures.rootOf(error);
        int code;
        if (Resources.isExiting()) {
            return ExitCodes.FAILED; // The signal decides the exit code, and the error is only its consequence.
        } else if (root instanceof OutputClosedException) {
            return ExitCodes.OUTPUT_CLOSED;
        } else if (root instanceof UnreachableException) {
            code = ExitCodes.UNREACHABLE;
        } else if (root instanceof UsageException
                || root instanceof BadInput
                || root instanceof NoSuchFileException
                || root instanceof AccessDeniedException) {
            code = ExitCodes.USAGE;
        } else if (root instanceof RunFailedException
                || error instanceof CompletionException
                || error instanceof CancellationException
                || error instanceof HazelcastException
                || Failures.isClusterLost(error)
                || error instanceof IOException
                || error instanceof UncheckedIOException) {
            code = ExitCodes.FAILED;
        } else {
            throw error;
        }
        command.getErr().println("jetsnake: " + Failures.describe(error));
        return code;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"jetsnake " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
