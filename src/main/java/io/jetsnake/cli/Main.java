package io.jetsnake.cli;

import static java.util.Objects.requireNonNull;

import com.hazelcast.client.HazelcastClientNotActiveException;
import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.MemberLeftException;
import com.hazelcast.jet.core.TopologyChangedException;
import com.hazelcast.spi.exception.TargetDisconnectedException;
import io.jetsnake.cli.gateway.GatewayCommand;
import io.jetsnake.cli.records.BadInput;
import io.jetsnake.cli.tune.TuneCommand;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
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
        },
        subcommands = {
            RunCommand.class,
            TuneCommand.class,
            CheckCommand.class,
            SubmitCommand.class,
            JobsCommand.class,
            CancelCommand.class,
            MemberCommand.class,
            CacheCommand.class,
            GatewayCommand.class,
            AutoComplete.GenerateCompletion.class
        })
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {

        Logging.quiet();
        CommandLine command = new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .registerConverter(Duration.class, Units::duration)
                .setParameterExceptionHandler(Main::reportUsage)
                .setExecutionExceptionHandler(Main::report);
        requireNonNull(command.getSubcommands().get("submit")).setUnmatchedOptionsArePositionalParams(true);
        System.exit(command.execute(arguments));
    }

    /** What lies at the bottom of Hazelcast's wrappers, which is the message that was written for a person. */
    public static String reasonOf(Throwable error) {
        Throwable cause = rootOf(error);
        if (cause instanceof NoSuchFileException || cause instanceof AccessDeniedException) {
            return cause.getMessage()
                    + (cause instanceof NoSuchFileException ? ": no such file or directory" : ": permission denied");
        }
        if (cause instanceof CancellationException) {
            return "the job was cancelled";
        }
        String reason = cause.getMessage() == null ? cause.toString() : cause.getMessage();
        boolean memberGone = Stream.iterate(error, Objects::nonNull, Throwable::getCause)
                .anyMatch(each -> each instanceof TargetDisconnectedException
                        || each instanceof TopologyChangedException
                        || each instanceof MemberLeftException);
        return memberGone
                ? "a member shut down, died or lost its connection, so run it again (" + reason + ")"
                : reason;
    }

    private static int reportUsage(CommandLine.ParameterException error, String[] arguments) {
        CommandLine command = error.getCommandLine();
        command.getErr().println("jetsnake: " + error.getMessage());
        CommandLine.UnmatchedArgumentException.printSuggestions(error, command.getErr());
        command.getErr().println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return Stop.MISTAKE;
    }

    private static int report(Exception error, CommandLine command, CommandLine.ParseResult parsed) throws Exception {
        Throwable root = rootOf(error);
        int code;
        if (Resources.isExiting()) {
            return Stop.FAILED; // The signal decides the exit code, and the error is only its consequence.
        } else if (root instanceof Stop stop) {
            code = stop.code();
        } else if (root instanceof BadInput
                || root instanceof NoSuchFileException
                || root instanceof AccessDeniedException) {
            code = Stop.MISTAKE;
        } else if (error instanceof CompletionException
                || error instanceof CancellationException
                || error instanceof HazelcastException
                || error instanceof HazelcastClientNotActiveException
                || error instanceof IOException
                || error instanceof UncheckedIOException) {
            code = Stop.FAILED;
        } else {
            throw error;
        }
        if (code != Stop.OUTPUT_CLOSED) {
            command.getErr().println("jetsnake: " + reasonOf(error));
        }
        return code;
    }

    private static Throwable rootOf(Throwable error) {
        return error.getCause() == null ? error : rootOf(error.getCause());
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"jetsnake " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
