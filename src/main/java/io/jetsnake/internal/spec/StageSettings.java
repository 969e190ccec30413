package io.jetsnake.internal.spec;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.JetException;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.LibraryVersion;
import io.jetsnake.internal.codec.Conversions;
import io.jetsnake.internal.project.FileSource;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A value for each {@link Setting} that has been set. Immutable. */
public final class StageSettings {
    public static final StageSettings DEFAULTS = new StageSettings(Map.of());
    /** The handler module of a stage that runs a Python program's steps. It is a stored name, and not a file's. */
    public static final String STEPS = "jetsnake._steps";

    /** Among such a stage's files, the one that describes its steps. */
    public static final String STEPS_FILE = "jetsnake-steps.pickle";

    /** Format 1 was a tree of classes. */
    private static final int FORMAT = 2;

    private static final String FORMAT_KEY = "format";

    private final Map<String, Object> values;

    private StageSettings(Map<String, Object> values) {
        this.values = values;
    }

    /** A setting that this release does not know is refused, since a job that ignored it would do something else. */
    public static StageSettings fromStored(Map<String, Object> stored) {
        if (!Integer.valueOf(FORMAT).equals(stored.get(FORMAT_KEY))) {
            throw tooNew("the format " + stored.get(FORMAT_KEY));
        }
        if (stored.get(Setting.LIBRARY_VERSION.name()) instanceof String version && LibraryVersion.isLater(version)) {
            throw tooNew("the version " + version);
        }
        Map<String, Object> values = new HashMap<>(stored);
        values.remove(FORMAT_KEY);
        values.replaceAll((name, value) -> known(name).type().fromStored().apply(value));
        return new StageSettings(values);
    }

    /** From values in their stored form, as the readers of older formats make them. */
    public static StageSettings fromUpgraded(Map<String, Object> values) {
        Map<String, Object> stored = new HashMap<>(values);
        stored.put(FORMAT_KEY, FORMAT);
        return fromStored(stored);
    }

    /** It holds no class of ours. */
    public Map<String, Object> toStored() {
        Map<String, Object> stored = new TreeMap<>(Map.of(FORMAT_KEY, FORMAT));
        values.keySet().forEach(name -> stored.put(name, storedValueOf(known(name))));
        return stored;
    }

    /** The value or the default, if there is either. */
    @SuppressWarnings("unchecked")
    public <T> Optional<T> find(Setting<T> setting) {
        T value = (T) values.get(setting.name());
        return Optional.ofNullable(value == null ? setting.defaultValue() : value);
    }

    /** For a setting that has a default, or that every stage has. */
    public <T> T get(Setting<T> setting) {
        return find(setting).orElseThrow();
    }

    public boolean has(Setting<?> setting) {
        return values.containsKey(setting.name());
    }

    /** Throws if the setting does not take the value. */
    public <T> StageSettings with(Setting<T> setting, T value) {
        Map<String, Object> changed = new HashMap<>(values);
        changed.put(
                setting.name(),
                setting.check().apply(requireNonNull(value, setting.name() + " must not be null"), setting.name()));
        return new StageSettings(changed);
    }

    public <V> StageSettings withEntry(Setting<Map<String, V>> setting, String key, V value) {
        Map<String, V> entries = new LinkedHashMap<>(get(setting));
        entries.put(key, value);
        return with(setting, entries);
    }

    public <E> StageSettings withElement(Setting<List<E>> setting, E element) {
        return with(
                setting,
                Stream.concat(get(setting).stream(), Stream.of(element)).toList());
    }

    public StageSettings without(Setting<?> setting) {
        Map<String, Object> changed = new HashMap<>(values);
        changed.remove(setting.name());
        return new StageSettings(changed);
    }

    /** For an execution. A stage that does not say what its sources are counts as part of a stream. */
    public StageSettings inJob(boolean isGuaranteed) {
        return with(
                Setting.RECOVERS, isGuaranteed && (!has(Setting.HAS_STREAM_SOURCE) || get(Setting.HAS_STREAM_SOURCE)));
    }

    /** The project and the extra files. */
    public List<FileSource> sources() {
        return Stream.of(find(Setting.PROJECT).stream().toList(), get(Setting.PYTHON_PATH), get(Setting.FILES))
                .flatMap(List::stream)
                .toList();
    }

    public StageSettings withSources(UnaryOperator<FileSource> change) {
        return find(Setting.PROJECT)
                .map(project -> with(Setting.PROJECT, change.apply(project)))
                .orElse(this)
                .with(
                        Setting.PYTHON_PATH,
                        get(Setting.PYTHON_PATH).stream().map(change).toList())
                .with(Setting.FILES, get(Setting.FILES).stream().map(change).toList());
    }

    public int maxItemSize() {
        return get(Setting.MAX_ITEM_SIZE).intValue();
    }

    public Conversions conversions() {
        return new Conversions(get(Setting.CONVERTERS), get(Setting.LENIENT_RESULTS));
    }

    public boolean installsWithUv() {
        return get(Setting.INSTALLER) == Setting.InstallTool.UV;
    }

    public boolean takesStrings() {
        return get(Setting.CODEC) == Setting.Codec.STRINGS;
    }

    public boolean isFlat() {
        return get(Setting.CARDINALITY) == Setting.Cardinality.MANY;
    }

    public boolean keepsFailures() {
        return get(Setting.FAILURE_POLICY) == Setting.FailurePolicy.DEAD_LETTER;
    }

    public boolean isKeyed() {
        return has(Setting.KEY_FN);
    }

    public boolean hasStandIn() {
        return has(Setting.STAND_IN) || has(Setting.STATEFUL_STAND_IN);
    }

    public boolean runsSteps() {
        return get(Setting.HANDLER_MODULE).equals(STEPS);
    }

    /** For messages. */
    public String handlerName() {
        return runsSteps() ? "the step" : get(Setting.HANDLER_MODULE) + "." + get(Setting.HANDLER_FUNCTION);
    }

    /** For messages: the setting as this stage's author writes it. */
    public String nameOf(Setting<?> setting) {
        return runsSteps() ? setting.keyword() + "=" : setting.setter();
    }

    /** Whether a worker may start long after the set-up. */
    public boolean replacesWorkers() {
        return get(Setting.MAX_RETRIES) > 0
                || get(Setting.RECOVERS)
                || has(Setting.WORKER_MEMORY_LIMIT)
                || keepsFailures()
                || (isKeyed() && runsSteps()) // Such a step may have dead letters of its own.
                || has(Setting.WORKERS);
    }

    public Deadline setupDeadline(BooleanSupplier cancelled) {
        return new Deadline(
                get(Setting.SETUP_TIMEOUT), "Raise the limit with " + nameOf(Setting.SETUP_TIMEOUT) + ".", cancelled);
    }

    private <T> Object storedValueOf(Setting<T> setting) {
        return setting.type().toStored().apply(get(setting));
    }

    private static Setting<?> known(String name) {
        return Optional.<Setting<?>>ofNullable(Setting.named(name)).orElseThrow(() -> tooNew("the setting " + name));
    }

    private static JetException tooNew(String what) {
        return new JetException("The Python stage has " + what
                + ", from a later Jetsnake than the one on this class path. Upgrade that");
    }
}
