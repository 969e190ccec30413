package io.jetsnake.internal.environment;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jetsnake.internal.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Makes a project's shell scripts runnable, however they were saved. */
final class Scripts {
    private static final String BYTE_ORDER_MARK = new String("\uFEFF".getBytes(UTF_8), ISO_8859_1);
    /** Anything larger is an installer with a payload, which must stay as it is. */
    private static final int MAX_TEXT_SIZE = 1 << 20;

    private Scripts() {}

    /** Removes byte order marks and Windows line ends from every script in our copy, since one may call another. */
    static void normalize(Path project) throws IOException {
        List<Path> scripts;
        try (Stream<Path> files = Files.walk(project)) {
            scripts = files.filter(file -> file.toString().endsWith(".sh") && Files.isRegularFile(file))
                    .toList();
        }
        for (Path script : scripts) {
            String saved = Files.size(script) > MAX_TEXT_SIZE ? "" : Files.readString(script, ISO_8859_1);
            String clean = saved.substring(saved.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length() : 0)
                    .replace("\r\n", "\n");
            if (!clean.equals(saved) && saved.indexOf('\0') < 0) {
                Files.writeString(script, clean, ISO_8859_1);
            }
        }
    }

    /** Reads the shebang as the kernel would, so that neither an execute bit nor an executable mount is needed. */
    static List<String> commandLine(Path script) throws IOException {
        String start;
        try (var in = Files.newInputStream(script)) {
            start = new String(in.readNBytes(1024), UTF_8);
        }
        String firstLine = start.lines().findFirst().orElse("");
        if (firstLine.indexOf('\0') >= 0) {
            throw new Failure(script.getFileName() + " is not UTF-8 text; it may be UTF-16. Save it as UTF-8");
        }
        if (start.indexOf('\r') >= 0 && start.indexOf('\n') < 0) {
            throw new Failure(script.getFileName() + " ends its lines with CR alone. Save it with LF or CRLF");
        }
        String interpreter = firstLine.startsWith("#!") ? firstLine.substring(2).strip() : "";
        List<String> arguments =
                new ArrayList<>(List.of((interpreter.isEmpty() ? "bash" : interpreter).split("\\s+", 2)));
        arguments.add(script.toString());
        return arguments;
    }
}
