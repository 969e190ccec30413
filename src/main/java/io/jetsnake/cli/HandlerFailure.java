package io.jetsnake.cli;

import io.jetsnake.PythonServiceConfig;
import io.jetsnake.client.Failures;
import io.jetsnake.client.RunFailedException;
import java.io.File;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts the failure of {@code run}'s job in the terms of the person who has the project and the input. */
final class HandlerFailure {
    /** The member's copy of the project, which is gone by the time that anybody reads the traceback. */
    private static final Pattern COPY = Pattern.compile("(?<=File \")[^\"\\n]*/jetsnake-run-\\d+/project/");

    private HandlerFailure() {}

    /** The same error, unless it has a traceback from the project. */
    static RuntimeException explained(RuntimeException error, PythonServiceConfig config, boolean keepsBadRecords) {
        String text = Failures.describe(error);
        Matcher copy = COPY.matcher(text);
        if (!copy.find()) {
            return error;
        }
        File file = config.handlerFile();
        File original = file == null ? config.baseDir() : file.getAbsoluteFile().getParentFile();
        if (original != null) {
            text = copy.replaceAll(
                    Matcher.quoteReplacement(original.toPath().toAbsolutePath().normalize() + File.separator));
        }
        boolean isOfACall = text.contains(": " + config.handlerModule() + "." + config.handlerFunction() + " failed");
        return new RunFailedException(
                isOfACall && !keepsBadRecords
                        ? text + "\nTo get the line of each record that fails, and to go on past it, add --errors FILE"
                        : text);
    }
}
