package io.jetsnake.cli.options;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.JetException;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.client.Configs;
import io.jetsnake.client.Logging;
import io.jetsnake.client.UsageException;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.ValueType;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags that make a {@link PythonServiceConfig}: one for the handler, and one for each {@link Setting} that users set. */
public final class HandlerOptions {
    public static final String PROJECT = "A project directory or one .py file; or local:/PATH on the members.";

    @Option(
            names = "--handler",
            paramLabel = "MODULE[:FUNCTION]",
            description = "Default: handler:transform_list. For a file, :FUNCTION.")
    private String handler = "";

    @Option(
            names = {"-v", "--verbose"},
            description = "Shows what Python, pip and the scripts print on an embedded member.")
    private boolean verbose;

    private final Map<String, OptionSpec> options = new HashMap<>();

    /** A new config each time. Only an update may have no project. */
    public PythonServiceConfig toConfig(@Nullable String project) {
        if (project == null && !handler.isEmpty()) {
            throw new UsageException("--handler needs the project that has it");
        }
        if (verbose) {
            Logging.verbose();
        }
        try {
            PythonServiceConfig config =
                    project == null ? new PythonServiceConfig() : Configs.ofProject(project, handler, "--handler ");
            for (Setting<?> setting : Setting.offered()) {
                Object value = valueOf(setting);
                if (value != null) {
                    apply(config, setting, value);
                }
            }
            if (project != null) {
                config.validate();
            }
            return config;
        } catch (IllegalArgumentException | JetException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }

    /** The names of those that have a flag. */
    public List<String> givenSettings() {
        return Setting.offered().stream()
                .filter(setting -> valueOf(setting) != null)
                .map(Setting::name)
                .toList();
    }

    /** Null unless its flag is given. */
    public @Nullable Object valueOf(Setting<?> setting) {
        return requireNonNull(options.get(setting.name())).getValue();
    }

    @Spec(Spec.Target.MIXEE)
    void addFlagsTo(CommandSpec command) {
        for (Setting<?> setting : Setting.offered()) {
            OptionSpec option = flagOf(setting)
                    .description(setting.help() + defaultOf(setting))
                    .build();
            options.put(setting.name(), option);
            command.addOption(option);
        }
    }

    private void apply(PythonServiceConfig config, Setting<?> setting, Object value) {
        try {
            Configs.apply(
                    config,
                    setting,
                    setting.type().kind() == ValueType.Kind.KEY_TYPES ? keyTypes((List<?>) value) : value);
        } catch (IllegalArgumentException e) {
            throw new UsageException(requireNonNull(options.get(setting.name())).longestName() + ": " + e.getMessage());
        }
    }

    private static OptionSpec.Builder flagOf(Setting<?> setting) {
        OptionSpec.Builder flag = OptionSpec.builder("--" + setting.keyword().replace('_', '-'));
        return switch (setting.type().kind()) {
            case COUNT -> flag.type(Integer.class).paramLabel("N");
            case RANGE -> flag.type(Object.class).converters(Units::range).paramLabel("MIN-MAX");
            case SIZE -> flag.type(Long.class).converters(new Units.Size()).paramLabel("SIZE");
            case TIME -> flag.type(Duration.class).converters(Units::duration).paramLabel("TIME");
            case SWITCH -> flag.type(Boolean.class);
            case TEXT ->
                (setting.keyword().equals("version") ? flag.names("--version-name") : flag)
                        .type(String.class)
                        .paramLabel("NAME");
            case PATH -> flag.type(String.class).paramLabel("PATH");
            case CHOICE ->
                flag.type(String.class)
                        .paramLabel(String.join("|", setting.type().choices()))
                        .completionCandidates(setting.type().choices());
            case PARAMETERS -> pairs(flag.names("--param"), "NAME=VALUE");
            case VARIABLES -> pairs(flag, "NAME=VALUE");
            case FILES -> pairs(flag.names("--file"), "NAME=URI");
            case PATHS -> flag.type(List.class).auxiliaryTypes(String.class).paramLabel("PATH");
            case KEY_TYPES ->
                flag.names("--lookup-map")
                        .type(List.class)
                        .auxiliaryTypes(String.class)
                        .paramLabel("NAME[:int|:long]");
            case OBJECT -> throw new IllegalArgumentException("no flag can give " + setting.name());
        };
    }

    private static OptionSpec.Builder pairs(OptionSpec.Builder flag, String label) {
        return flag.type(Map.class).auxiliaryTypes(String.class, String.class).paramLabel(label);
    }

    private static String defaultOf(Setting<?> setting) {
        Object value = setting.defaultValue();
        String text = value == null
                ? ""
                : switch (setting.type().kind()) {
                    case COUNT, CHOICE -> value.toString().toLowerCase(Locale.ROOT);
                    case SIZE -> Units.ofSize((Long) value);
                    case TIME -> value.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
                    default -> "";
                };
        return text.isEmpty() ? "" : " Default: " + text + ".";
    }

    private static Map<String, String> keyTypes(List<?> maps) {
        Map<String, String> types = new LinkedHashMap<>();
        for (Object map : maps) {
            String name = map.toString().replaceFirst(":(int|long)$", "");
            types.put(name, map.equals(name) ? "str" : map.toString().substring(name.length() + 1));
        }
        return types;
    }
}
