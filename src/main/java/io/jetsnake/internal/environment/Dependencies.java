package io.jetsnake.internal.environment;

import io.jetsnake.internal.Directories;
import io.jetsnake.internal.PermanentFailure;
import io.jetsnake.internal.project.Fingerprint;
import io.jetsnake.internal.spec.Setting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Works out what a project needs, and gets that into the job's environment: from the cache if it can. */
final class Dependencies {
    /** The job's variables that reach the installer, and so are part of the key. Others must not cause a miss. */
    private static final Pattern INSTALLER_VARIABLE = Pattern.compile(
            "(PIP|UV|CMAKE|GIT)_.*|(?i:\\w+_proxy)|CC|CXX|(C|CXX|CPP|LD)FLAGS|NETRC|SSL_CERT_FILE|REQUESTS_CA_BUNDLE"
                    + "|HOME|PYTHON(PATH|USERBASE|NOUSERSITE)");

    private static final Pattern NAMES_FILES =
            Pattern.compile("(PIP|UV)_(.*CONSTRAINT|REQUIREMENT|OVERRIDE|FIND_LINKS|CONFIG_FILE)");
    private static final Pattern PACKAGE_RECORD = Pattern.compile(".*\\.(dist-info|egg-info|egg|egg-link|pth)");

    private final Setup setup;
    private final Path project;
    private final @Nullable Path wheels;
    private final @Nullable LockFile lock;
    private final Path requirementsFile;
    private final Requirements requirements;
    private final Map<String, String> variables = new TreeMap<>();

    Dependencies(Setup setup, PyProject pyProject) throws IOException {
        this.setup = setup;
        project = setup.directory().project();
        wheels = wheelDirectory();
        Path own = project.resolve("requirements.txt");
        lock = Files.exists(own) ? null : LockFile.of(project, pyProject, setup.logs());
        if (lock == LockFile.STANDARD && wheels != null) {
            throw new PermanentFailure("pylock.toml says where each package comes from, so it excludes setWheelDir. "
                    + "List the versions in a requirements.txt");
        }
        if (!Files.exists(own) && lock == null && wheels == null && pyProject.hasUvSources()) {
            throw new PermanentFailure(
                    "pyproject.toml says under [tool.uv] where its dependencies come from. Without a lock file,"
                            + " the index's packages of those names would be installed instead. Run 'uv lock', and ship uv.lock");
        }
        requirementsFile = Files.exists(own) ? own : setup.directory().root().resolve("requirements.txt");
        if (!Files.exists(own) && lock == null) {
            Files.write(requirementsFile, pyProject.dependencies().isEmpty() ? allWheels() : pyProject.dependencies());
        }
        requirements = Requirements.read(requirementsFile, project, setup.plan().variables());
        setup.plan().jobVariables().forEach((name, value) -> {
            if (INSTALLER_VARIABLE.matcher(name).matches() || requirements.variables.contains(name)) {
                variables.put(name, value);
            }
        });
    }

    /** Returns a text that changes whenever the packages that the job sees may have. */
    String provide(VirtualEnvironment venv, Cache cache) throws IOException {
        if (lock == null && requirements.lines.isEmpty()) {
            return systemFingerprint(setup).key();
        }
        String key = key();
        Optional<Path> cached = requirements.hasEditable() || (lock != null && lock.hasEditable(project))
                ? Optional.empty()
                : cache.sealed(
                        key, "an environment for Python " + setup.interpreter().version(), directory -> {
                            VirtualEnvironment entry = VirtualEnvironment.create(directory, setup.interpreter());
                            install(entry);
                            entry.reduceToPackages();
                        });
        if (cached.isEmpty()) {
            install(venv);
            return key + setup.plan().jobId();
        }
        venv.stackOn(cached.get());
        return cached.get().toString();
    }

    private String key() throws IOException {
        Fingerprint key = systemFingerprint(setup).add("uv " + setup.settings().installsWithUv() + ", locked " + lock);
        requirements.lines.forEach(key::add);
        variables.forEach((name, value) -> key.add(name).add(value));
        List<Path> inputs = new ArrayList<>(requirements.localInputs);
        if (wheels != null) {
            key.add("no index");
            inputs.add(wheels);
        }
        List<String> named = new ArrayList<>(lock != null ? lock.localPaths(project) : List.of());
        if (lock != null || setup.settings().installsWithUv()) {
            named.addAll(List.of(PyProject.FILE, LockFile.UV.fileName, LockFile.STANDARD.fileName, "uv.toml"));
        }
        variables.forEach((name, value) ->
                named.addAll(NAMES_FILES.matcher(name).matches() ? List.of(value.split("[\\s,]+")) : List.of()));
        named.stream()
                .filter(name -> !name.isEmpty())
                .map(project::resolve)
                .filter(Files::exists)
                .forEach(inputs::add);
        for (Path input : inputs) {
            key.addContent(input, setup.deadline());
        }
        return key.key();
    }

    /** pip leaves out what the system already has, so an entry is good only on top of the same packages. */
    static Fingerprint systemFingerprint(Setup setup) throws IOException {
        Fingerprint key = new Fingerprint().add(setup.interpreter().build());
        List<Path> directories = new ArrayList<>(setup.interpreter().packages());
        for (String entry :
                setup.plan().variables().getOrDefault("PYTHONPATH", "").split(":", -1)) {
            if (entry.startsWith("/")) {
                directories.add(Path.of(entry));
            }
        }
        for (Path directory : directories) {
            if (Files.isDirectory(directory) && Files.isReadable(directory)) {
                Directories.list(directory).stream()
                        .map(entry -> entry.getFileName().toString())
                        .filter(name -> PACKAGE_RECORD.matcher(name).matches())
                        .forEach(key::add);
            }
        }
        return key;
    }

    private void install(VirtualEnvironment target) {
        PackageInstaller installer = new PackageInstaller(setup, target, variables, requirements.secrets);
        setup.logs().info("Installing the project's dependencies");
        if (lock == LockFile.STANDARD) {
            installer.install(project.resolve(lock.fileName), null, true);
        } else if (lock == LockFile.UV && wheels == null) {
            installer.syncLockFile(requirementsFile, lock.indexes(project));
        } else {
            if (lock != null) {
                installer.exportLockFile(requirementsFile);
            }
            installer.install(
                    requirementsFile, wheels, lock != null || setup.settings().installsWithUv());
        }
        setup.logs().info("Installed the project's dependencies");
    }

    private @Nullable Path wheelDirectory() {
        String name = setup.settings().find(Setting.WHEEL_DIR).orElse(null);
        if (name == null) {
            return null;
        }
        Path directory = project.resolve(name).normalize();
        if (!directory.startsWith(project) || !Files.isDirectory(directory)) {
            throw new PermanentFailure("the wheel directory '" + name + "' is not a directory within the project");
        }
        return directory;
    }

    private List<String> allWheels() throws IOException {
        return wheels == null
                ? List.of()
                : Directories.list(wheels).stream()
                        .filter(file -> file.toString().endsWith(".whl"))
                        .map(file -> "./" + project.relativize(file))
                        .toList();
    }
}
