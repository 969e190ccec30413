package io.jetsnake.client;

import static java.util.Objects.requireNonNull;

import io.jetsnake.PythonServiceConfig;
import io.jetsnake.internal.Arguments;
import io.jetsnake.internal.spec.Setting;
import java.io.File;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes a {@link PythonServiceConfig} from what the command line or a Python program says. */
public final class Configs {
    private static final Map<String, Class<?>> KEY_TYPES =
            Map.of("str", String.class, "int", Integer.class, "long", Long.class);

    private Configs() {}

    /**
     * A config for a project directory or a {@code .py} file.
     *
     * @param handler {@code MODULE}, {@code MODULE:FUNCTION}, {@code :FUNCTION} or nothing
     * @param option what a message puts before a handler's name to show how it is given
     */
    public static PythonServiceConfig ofProject(String project, String handler, String option) {
        String[] names = handler.split(":", 2);
        String module = names[0].replaceFirst("\\.py$", "").replace('/', '.');
        PythonServiceConfig config = new PythonServiceConfig();
        if (project.endsWith(".py")) {
            config.setHandlerFile(project);
            if (!module.isEmpty() && !module.equals(config.handlerModule())) {
                throw new UsageException("the file is the module, so " + option.strip()
                        + " takes only a function, as in " + option + "':" + module + "'");
            }
        } else if (module.isEmpty() && new File(project).isDirectory() && !new File(project, "handler.py").exists()) {
            throw new UsageException(
                    project + " has no handler.py. Name the module with " + option + "'module:function'");
        } else {
            config.setBaseDir(project).setHandlerModule(module.isEmpty() ? "handler" : module);
        }
        return names.length == 2 && !names[1].isEmpty() ? config.setHandlerFunction(names[1]) : config;
    }

    /** Goes through the public setter, so that it refuses what a Java program is refused. Collections hold strings. */
    public static void apply(PythonServiceConfig config, Setting<?> setting, Object value) {
        switch (setting.type().kind()) {
            case PARAMETERS -> entries(value).forEach(config::setParameter);
            case VARIABLES -> entries(value).forEach(config::setEnv);
            case FILES -> entries(value).forEach((name, uri) -> addFile(config, name, uri));
            case KEY_TYPES ->
                entries(value).forEach((name, type) -> config.addLookupMap(name, requireNonNull(KEY_TYPES.get(type))));
            case PATHS -> ((List<?>) value).forEach(path -> config.addPythonPath((String) path));
            case RANGE -> config.setWorkers(end(value, 0), end(value, 1));
            default -> callSetter(config, setting, value);
        }
    }

    @SuppressWarnings("unchecked")
    private static Map<String, String> entries(Object value) {
        return (Map<String, String>) value;
    }

    private static int end(Object range, int index) {
        return Math.toIntExact(((Number) ((List<?>) range).get(index)).longValue());
    }

    private static void addFile(PythonServiceConfig config, String name, String uri) {
        String[] parts = uri.split("#sha256=", 2);
        if (parts.length == 2) {
            config.addFile(name, parts[0], parts[1]);
        } else {
            config.addFile(name, uri);
        }
    }

    private static void callSetter(PythonServiceConfig config, Setting<?> setting, Object value) {
        Method setter = Stream.of(PythonServiceConfig.class.getMethods())
                .filter(method -> method.getName().equals(setting.setter()))
                .findAny()
                .orElseThrow();
        try {
            setter.invoke(config, argumentOf(setter.getParameterTypes()[0], setting, value));
        } catch (ReflectiveOperationException e) {
            throw e.getCause() instanceof RuntimeException refused ? refused : new IllegalStateException(e);
        }
    }

    private static Object argumentOf(Class<?> type, Setting<?> setting, Object value) {
        if (type.isEnum()) {
            return Stream.of(type.getEnumConstants())
                    .filter(constant -> constant.toString().equalsIgnoreCase((String) value))
                    .findAny()
                    .orElseThrow(() -> new IllegalArgumentException(setting.name() + " must be one of "
                            + String.join(", ", setting.type().choices()) + ", but is " + value));
        }
        if (type == int.class) {
            return (int) Arguments.inRange(
                    ((Number) value).longValue(), Integer.MIN_VALUE, Integer.MAX_VALUE, setting.name());
        }
        return type == Duration.class && value instanceof Long nanos ? Duration.ofNanos(nanos) : value;
    }
}
