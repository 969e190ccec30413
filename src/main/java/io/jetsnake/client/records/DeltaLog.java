package io.jetsnake.client.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the Parquet files that are a Delta Lake table's rows, which it can only while nothing was changed or removed. */
final class DeltaLog {
    private static final String FOLDER = "_delta_log";
    private static final String FIRST_COMMIT = "00000000000000000000.json";
    private static final Pattern CHANGE =
            Pattern.compile("\"(remove|deletionVector)\"\\s*:\\s*\\{|columnMapping\\.physicalName");

    private DeltaLog() {}

    /** Leaves out those that a table has never committed. It throws if any is part of a table that its log has changed. */
    static List<Path> committed(List<Path> files) throws IOException {
        List<Path> committed = new ArrayList<>(files);
        List<Path> logs = files.stream()
                .flatMap(file -> Stream.iterate(file.getParent(), Objects::nonNull, Path::getParent))
                .distinct()
                .map(folder -> folder.resolve(FOLDER))
                .filter(Files::isDirectory)
                .toList();
        for (Path log : logs) {
            Path table = log.resolveSibling("");
            List<String> actions = actionsIn(log);
            if (actions.isEmpty()) {
                continue;
            }
            if (!Files.exists(log.resolve(FIRST_COMMIT)) || actions.stream().anyMatch(CHANGE.asPredicate())) {
                throw new BadInput(
                        String.valueOf(log.getParent()),
                        0,
                        "it is a Delta Lake table whose files may hold rows that have"
                                + " been changed or deleted. Export it with a reader of that format, such as the deltalake package");
            }
            Set<Path> added = addedFiles(actions, table);
            for (Iterator<Path> each = committed.iterator(); each.hasNext(); ) {
                Path file = each.next();
                if (file.startsWith(table) && !added.contains(file.toRealPath())) {
                    each.remove();
                }
            }
        }
        return committed;
    }

    private static List<String> actionsIn(Path log) throws IOException {
        List<String> actions = new ArrayList<>();
        try (DirectoryStream<Path> commits = Files.newDirectoryStream(log, "*.json")) {
            for (Path commit : commits) {
                actions.addAll(Files.readAllLines(commit));
            }
        }
        return actions;
    }

    private static Set<Path> addedFiles(List<String> actions, Path table) throws IOException {
        Set<Path> added = new HashSet<>();
        for (String action : actions) {
            String uri = Json.MAPPER.readTree(action).at("/add/path").asText();
            if (uri.isEmpty()) {
                continue;
            }
            String path = URLDecoder.decode(uri.replace("+", "%2B"), UTF_8);
            Path file = table.resolve(path.replaceFirst("^file:", ""));
            if (!Files.exists(file) || !file.normalize().startsWith(table)) {
                throw new BadInput(
                        table.toString(), 0, "it is a Delta Lake table whose file " + path + " is not in its folder");
            }
            added.add(file.toRealPath());
        }
        return added;
    }
}
