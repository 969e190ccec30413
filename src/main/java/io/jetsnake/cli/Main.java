package io.jetsnake.cli;

import com.hazelcast.core.HazelcastException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletionException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code jetsnake} command. */
@Command(
        name = "jetsnake",
        description = "Runs Python inside Hazelcast Jet.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Main.Version.class,
        subcommands = RunCommand.class)
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        System.getProperties().putIfAbsent("hazelcast.logging.type", "none");
        System.exit(new CommandLine(new Main())
                .setExecutionExceptionHandler(Main::report)
                .execute(arguments));
    }

    private static int report(Exception error, CommandLine command, CommandLine.ParseResult parsed) throws Exception {
        boolean expected = error instanceof CompletionException
                || error instanceof HazelcastException
                || error instanceof IOException
                || error instanceof UncheckedIOException;
        if (!expected) {
            throw error;
        }
        Throwable cause = error;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        command.getErr().println("jetsnake: " + cause.getMessage());
        return CommandLine.ExitCode.SOFTWARE;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"jetsnake " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
