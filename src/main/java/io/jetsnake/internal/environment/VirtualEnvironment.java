package io.jetsnake.internal.environment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.stream.Collectors.toCollection;

import io.jetsnake.internal.Directories;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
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

    private static final String CACHED_SCRIPT =
            "#!/bin/sh\nexec \"${0%/*}/python\" \"${0%/*}/../cached/bin/${0##*/}\" \"$@\"\n";
    private static final String CACHED_PROGRAM = "#!/bin/sh\nexec \"${0%/*}/../cached/bin/${0##*/}\" \"$@\"\n";

    /** Sorts last, so that what init.sh installs as editable comes before what we borrow. */
    private static final String PATH_FILE = "zz-jetsnake.pth";
    /** Borrowed directories are reached through links of fixed names, which keeps paths out of this code. */
    private static final String ADD_LINK = "import os, site, sys; p = os.path.join(sys.prefix, '%s'); "
            + "os.path.isdir(p) and site.addsitedir(os.path.realpath(p))";

    /** A job may change a wheel's configuration file, which must not reach the cache. Larger files are libraries and models. */
    private static final int MAX_COPIED_DATA = 1 << 20;

    private static final String CACHED_PACKAGES = "cached-packages";
    private static final String PROJECT_PACKAGES = "project-packages";
    private static final String PARENT_PACKAGES = "parent-packages";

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

    /** Makes this environment see the packages and programs of a cached one, behind its own. */
    void stackOn(Path cached) throws IOException {
        VirtualEnvironment below = new VirtualEnvironment(cached, interpreter);
        Files.createSymbolicLink(root.resolve("cached"), cached);
        Files.createSymbolicLink(root.resolve(CACHED_PACKAGES), below.packages());
        for (Path program : Directories.list(below.bin())) {
            String name = program.getFileName().toString();
            if (Files.isRegularFile(program) && Files.isExecutable(program) && !Files.exists(bin().resolve(name))) {
                addProgram(name, namesInterpreter(program, below.bin()) ? CACHED_SCRIPT : CACHED_PROGRAM);
            }
        }
        linkData(cached, root, below.packages());
    }

    /** As an editable install would: behind what is installed for the job, and before the system's packages. */
    void addSources(Path directory) throws IOException {
        Files.createSymbolicLink(root.resolve(PROJECT_PACKAGES), directory);
    }

    /** Wheels look for their data under sys.prefix. Directories are our own, so init.sh cannot install into the cache. */
    private static void linkData(Path from, Path to, Path packages) throws IOException {
        for (Path source : Directories.list(from)) {
            Path target = to.resolve(source.getFileName().toString());
            if (!Files.isDirectory(source, NOFOLLOW_LINKS)) {
                if (Files.exists(target, NOFOLLOW_LINKS)) {
                    continue;
                }
                if (source.toFile().length() > MAX_COPIED_DATA) {
                    Files.createSymbolicLink(target, source);
                } else {
                    Files.copy(source, target, NOFOLLOW_LINKS, StandardCopyOption.COPY_ATTRIBUTES);
                }
            } else if (!source.equals(packages)) {
                linkData(source, Files.createDirectories(target), packages);
            }
        }
    }

    /** Removes all that ties a cached environment to the place of the interpreter that built it. */
    void reduceToPackages() throws IOException {
        for (String name : List.of("python", "python3", interpreter.library(), "pip", "pip3", "activate")) {
            Files.deleteIfExists(bin().resolve(name));
        }
        Files.deleteIfExists(packages().resolve(PATH_FILE));
        Files.deleteIfExists(root.resolve(PARENT_PACKAGES));
    }

    private static boolean namesInterpreter(Path program, Path bin) throws IOException {
        try (InputStream in = Files.newInputStream(program)) {
            String start = new String(in.readNBytes(4096), UTF_8);
            return start.startsWith("#!")
                    && start.contains(bin.resolve("python").toString());
        }
    }

    private void addProgram(String name, String source) throws IOException {
        Path program = Files.writeString(bin().resolve(name), source);
        Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
    }

    private void borrowPackages() throws IOException {
        for (Path parent : interpreter.venvPackages()) {
            Files.createSymbolicLink(root.resolve(PARENT_PACKAGES), parent);
        }
        List<String> lines = Stream.of(CACHED_PACKAGES, PROJECT_PACKAGES, PARENT_PACKAGES)
                .map(ADD_LINK::formatted)
                .collect(toCollection(ArrayList::new));
        boolean hasPip =
                interpreter.packages().stream().anyMatch(directory -> Files.isDirectory(directory.resolve("pip")));
        if (!hasPip && interpreter.pipWheel() != null) {
            lines.add(interpreter.pipWheel());
        }
        Files.write(packages().resolve(PATH_FILE), lines);
    }
}
