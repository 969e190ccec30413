package io.jetsnake.cli;

import io.jetsnake.PythonServiceConfig;
import io.jetsnake.client.Failures;
import io.jetsnake.client.RunFailedException;
import java.io.File;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts a failure of the handler in the terms of the person who has the project and the input. */
final class HandlerFailure {
    /** The member's copy of the project, which is gone by the time that anybody reads the traceback. */
    private static final Pattern COPY = Pattern.compile("(?<=File \")[^\"\\n]*/jetsnake-run-\\d+/project/");

    private HandlerFailure() {}

    /** The same error, unless it has a traceback from the project. */
    static RuntimeException explained(RuntimeException error, PythonServiceConfig config, boolean keepsBadRecords) {
        String text = Failures.describe(error);
        if (!COPY.matcher(text).find()) {
            return error;
        }
        String advice = "";
        if (text.contains("\nModuleNotFoundError: ")) {
            advice = config.handlerFile() == null
                    ? "\nIf that is a package to install, list it in the project's requirements.txt"
                    : "\nA file runs alone. For other modules or a requirements.txt, give the directory and --handler";
        } else if (!keepsBadRecords
                && text.contains(": " + config.handlerModule() + "." + config.handlerFunction() + " failed")) {
            advice = "\nTo get the line of each record that fails, and to go on past it, add --errors FILE";
        }
        return new RunFailedException(withOwnPaths(text, config) + advice);
    }

    static String withOwnPaths(String traceback, PythonServiceConfig config) {
        File file = config.handlerFile();
        File original = file == null ? config.baseDir() : file.getAbsoluteFile().getParentFile();
        if (original == null) {
            return traceback;
        }
        String directory = original.toPath().toAbsolutePath().normalize() + File.separator;
        return COPY.matcher(traceback).replaceAll(Matcher.quoteReplacement(directory));
    }
}
