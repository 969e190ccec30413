package io.jetsnake.internal.spec;

import io.jetsnake.internal.Arguments;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.project.FileLocation;
import io.jetsnake.internal.project.FileSource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The settings that make a version of an updatable stage. None holds Java code, so their stored form is a pickle of
 * plain values, and whoever writes one cannot have a member load a class.
 */
public final class Revisions {
    private static final long FORMAT = 1;
    static final List<Setting<?>> REPLACEABLE = Stream.concat(
                    Setting.offered().stream()
                            .filter(setting -> Stream.of(
                                            Setting.LOOKUP_MAPS, Setting.WORKERS, Setting.UPDATABLE, Setting.VERSION)
                                    .noneMatch(fixed -> fixed.name().equals(setting.name()))),
                    Stream.of(
                            Setting.PROJECT,
                            Setting.HANDLER_MODULE,
                            Setting.HANDLER_FUNCTION,
                            Setting.STEP_HANDLER,
                            Setting.LENIENT_RESULTS))
            .toList();

    private Revisions() {}

    /** The job's settings with those of the revision in place of its own. */
    public static StageSettings apply(StageSettings job, StageSettings revision) {
        StageSettings applied = job;
        for (Setting<?> setting : REPLACEABLE) {
            applied = copy(setting, revision, applied.without(setting));
        }
        return applied;
    }

    /**
     * What the user has given, and the running version's settings for the rest. Collections merge by name.
     *
     * @param inProject names of added files that the given project has itself
     */
    public static StageSettings merge(StageSettings running, StageSettings given, Collection<?> inProject) {
        StageSettings merged = withoutDisplaced(running, given);
        for (Setting<?> setting : REPLACEABLE) {
            merged = copy(setting, given, merged);
        }
        merged = withCollections(merged, running, given, inProject);
        if (!running.runsSteps()) {
            Arguments.require(
                    !merged.runsSteps(),
                    "a function can replace only a step of a Python program. Give this stage a project");
            return merged;
        }
        // Without a function, the worker takes the one that the step has, if the module is the same.
        String module = merged.get(Setting.HANDLER_MODULE) + ":";
        String handler = given.has(Setting.HANDLER_FUNCTION)
                ? module + given.get(Setting.HANDLER_FUNCTION)
                : running.find(Setting.STEP_HANDLER)
                        .filter(known -> known.startsWith(module))
                        .orElse(module);
        return merged.runsSteps()
                ? merged
                : merged.with(Setting.STEP_HANDLER, handler)
                        .with(Setting.HANDLER_MODULE, StageSettings.STEPS)
                        .with(Setting.HANDLER_FUNCTION, running.get(Setting.HANDLER_FUNCTION));
    }

    /** Gives the merged settings the entries and files of both, but for the running files of these names. */
    static StageSettings withCollections(
            StageSettings merged, StageSettings running, StageSettings given, Collection<?> inProject) {
        return merged.with(Setting.PARAMETERS, union(running.get(Setting.PARAMETERS), given.get(Setting.PARAMETERS)))
                .with(Setting.VARIABLES, union(running.get(Setting.VARIABLES), given.get(Setting.VARIABLES)))
                .with(
                        Setting.PYTHON_PATH,
                        byName(given.get(Setting.PYTHON_PATH), running.get(Setting.PYTHON_PATH).stream()))
                .with(
                        Setting.FILES,
                        byName(
                                given.get(Setting.FILES),
                                running.get(Setting.FILES).stream().filter(file -> !inProject.contains(file.name()))));
    }

    public static byte[] write(StageSettings settings) {
        Map<String, Object> plain =
                new TreeMap<>(apply(StageSettings.DEFAULTS, settings).toStored());
        plain.replaceAll(
                (name, value) -> value instanceof Duration time ? (Object) TimeUnit.NANOSECONDS.convert(time) : value);
        plain.put("format", FORMAT);
        return Pickles.of(plain);
    }

    public static StageSettings read(byte[] pickle) {
        Map<Object, Object> plain = new HashMap<>(Pickles.dict(pickle));
        boolean known = Objects.equals(plain.remove("format"), FORMAT);
        StageSettings settings = StageSettings.DEFAULTS;
        for (Setting<?> setting : REPLACEABLE) {
            Object value = plain.remove(setting.name());
            settings = value == null || !known ? settings : withPlain(settings, setting, value);
        }
        if (!known || !plain.isEmpty()) {
            throw new Failure("the version is from a later Jetsnake than the one on this class path. Upgrade that");
        }
        return settings;
    }

    private static <T> StageSettings withPlain(StageSettings settings, Setting<T> setting, Object plain) {
        Object stored = switch (setting.type().kind()) {
            case COUNT -> Math.toIntExact((Long) plain);
            case TIME -> Duration.ofNanos((Long) plain);
            default -> plain;
        };
        return settings.with(setting, setting.type().fromStored().apply(stored));
    }

    private static StageSettings withoutDisplaced(StageSettings running, StageSettings given) {
        StageSettings kept = given.has(Setting.HANDLER_MODULE) ? running.without(Setting.STEP_HANDLER) : running;
        if (given.has(Setting.HANDLER_MODULE)
                && !given.find(Setting.HANDLER_MODULE).equals(running.find(Setting.HANDLER_MODULE))) {
            kept = kept.without(Setting.HANDLER_FUNCTION);
        }
        if (given.has(Setting.PREBUILT_ENVIRONMENT)) {
            return kept.without(Setting.PYTHON_EXECUTABLE).without(Setting.WHEEL_DIR);
        }
        return given.has(Setting.PYTHON_EXECUTABLE) || given.has(Setting.WHEEL_DIR)
                ? kept.without(Setting.PREBUILT_ENVIRONMENT)
                : kept;
    }

    /** For the machine that the project is uploaded from. */
    public static boolean isInProject(String name, StageSettings given) {
        return given.find(Setting.PROJECT)
                .filter(project -> project.name().equals(name)
                        || (project.location().kind() == FileLocation.Kind.PATH
                                && Files.exists(Path.of(project.location().path(), name))))
                .isPresent();
    }

    static <T> StageSettings copy(Setting<T> setting, StageSettings from, StageSettings to) {
        return from.has(setting) ? to.with(setting, from.get(setting)) : to;
    }

    private static <V> Map<String, V> union(Map<String, V> old, Map<String, V> given) {
        Map<String, V> all = new LinkedHashMap<>(old);
        all.putAll(given);
        return all;
    }

    private static List<FileSource> byName(List<FileSource> given, Stream<FileSource> old) {
        return Stream.concat(
                        given.stream(),
                        old.filter(file ->
                                given.stream().noneMatch(other -> nameOf(other).equals(nameOf(file)))))
                .toList();
    }

    /** All archives on the Python path are placed under one name, and one of them may be a program's cloudpickle. */
    private static String nameOf(FileSource source) {
        return source.name().equals("archive.zip")
                ? source.location().path().replaceFirst(".*[/\\\\]", "")
                : source.name();
    }
}
