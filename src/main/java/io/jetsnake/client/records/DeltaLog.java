package io.jetsnake.client.records;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells whether the Parquet files of a Delta Lake table are its rows, as they are only while nothing was changed or removed. */
final class DeltaLog {
    private static final String FOLDER = "_delta_log";
    private static final String FIRST_COMMIT = "00000000000000000000.json";
    private static final Pattern CHANGE =
            Pattern.compile("\"(remove|deletionVector)\"\\s*:\\s*\\{|columnMapping\\.physicalName");

    private DeltaLog() {}

    /** Throws if any of the files is part of a table that its log has changed. */
    static void check(List<Path> files) throws IOException {
        List<Path> logs = files.stream()
                .flatMap(file -> Stream.iterate(file.getParent(), Objects::nonNull, Path::getParent))
                .distinct()
                .map(folder -> folder.resolve(FOLDER))
                .filter(Files::isDirectory)
                .toList();
        for (Path log : logs) {
            if (mayHaveChanges(log)) {
                throw new BadInput(
                        String.valueOf(log.getParent()),
                        0,
                        "it is a Delta Lake table whose files may hold rows that have"
                                + " been changed or deleted. Export it with a reader of that format, such as the deltalake package");
            }
        }
    }

    private static boolean mayHaveChanges(Path log) throws IOException {
        boolean hasCommits = false;
        try (DirectoryStream<Path> commits = Files.newDirectoryStream(log, "*.json")) {
            for (Path commit : commits) {
                hasCommits = true;
                if (CHANGE.matcher(Files.readString(commit)).find()) {
                    return true;
                }
            }
        }
        return hasCommits && !Files.exists(log.resolve(FIRST_COMMIT));
    }
}
