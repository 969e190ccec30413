package io.jetsnake.internal.environment;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A virtual environment that sees the system's packages. We lay out its few files ourselves, which takes a
 * millisecond where {@code python -m venv} takes seconds, and borrow pip rather than install it.
 */
record VirtualEnvironment(Path root, Interpreter interpreter) {
    private static final String PIP = """
            #!/bin/sh
            '''exec' "${0%/*}/python" "$0" "$@"
            '''
            import runpy
            runpy.run_module("pip", run_name="__main__", alter_sys=True)
            """;

    private static final String ACTIVATE = "# This environment is already active in init.sh and cleanup.sh.\n";

    static VirtualEnvironment create(Path root, Interpreter interpreter) throws IOException {
        VirtualEnvironment venv = new VirtualEnvironment(root, interpreter);
        Files.createDirectories(venv.packages());
        Files.createDirectories(venv.bin());
        Files.createSymbolicLink(root.resolve("lib64"), Path.of("lib"));
        Files.writeString(
                root.resolve("pyvenv.cfg"),
                "home = %s\ninclude-system-site-packages = true\nversion = %s\n"
                        .formatted(interpreter.home(), interpreter.version()));
        for (String name : List.of("python", "python3", interpreter.library())) {
            Files.createSymbolicLink(venv.bin().resolve(name), interpreter.binary());
        }
        for (String name : List.of("pip", "pip3")) {
            venv.addProgram(name, PIP);
        }
        Files.writeString(venv.bin().resolve("activate"), ACTIVATE);
        venv.borrowPackages();
        return venv;
    }

    Path bin() {
        return root.resolve("bin");
    }

    Path python() {
        return bin().resolve("python");
    }

    Path packages() {
        return root.resolve("lib").resolve(interpreter.library()).resolve("site-packages");
    }

    private void addProgram(String name, String source) throws IOException {
        Path program = Files.writeString(bin().resolve(name), source);
        Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
    }

    private void borrowPackages() throws IOException {
        List<String> lines = new ArrayList<>();
        interpreter.venvPackages().forEach(directory -> lines.add(directory.toString()));
        boolean hasPip = Stream.concat(interpreter.venvPackages().stream(), interpreter.systemPackages().stream())
                .anyMatch(directory -> Files.isDirectory(directory.resolve("pip")));
        if (!hasPip && interpreter.pipWheel() != null) {
            lines.add(interpreter.pipWheel());
        }
        Files.write(packages().resolve("jetsnake.pth"), lines);
    }
}
