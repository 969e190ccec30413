package io.jetsnake.internal.jet;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.RestartableException;
import com.hazelcast.jet.core.Processor;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.RecoverableFailure;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.process.Activity;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.NamedMeter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A cooperative processor in front of Python. Nothing wakes it, so every callback polls. */
abstract class WorkerProcessor implements Processor, JetInternals.OwnMetrics {

    final PluginReporter plugin;
    final IdleGuard idleGuard;
    final boolean carriesKeys;
    final StallWarning stallWarning;
    final JetMeter meter = new JetMeter();
    private final @Nullable ResultFactory results;
    private final String where;
    private final Runnable release;
    private final Activity activity;
    private volatile boolean publishesPids;
    private final @Nullable String namedVersion;
    private volatile Supplier<Map<String, Map<String, Long>>> versionMetrics = Map::of;

    /** What a stage's processors on one member have in common. The text names the stage and the member. */
    record Stage(StageSettings settings, ResultFactory results, String where, Activity activity) {}

    /** @param release is for when Jet closes the processor, and must not wait */
    WorkerProcessor(Stage stage, PluginReporter plugin, Consumer<String> warn, Runnable release) {
        this.release = release;
        this.idleGuard =
                new IdleGuard(stage.settings().find(Setting.SOURCE_IDLE_TIMEOUT).orElse(Duration.ZERO));
        this.carriesKeys = stage.settings().get(Setting.CARRIES_KEYS);
        this.activity = stage.activity();
        this.namedVersion = stage.settings().find(Setting.VERSION).orElse(null);
        this.plugin = plugin;
        this.where = stage.where();
        this.results = stage.settings().keepsFailures() ? stage.results() : null;
        this.stallWarning = new StallWarning(
                stage.settings().find(Setting.SOURCE_IDLE_TIMEOUT).orElse(null), warn);
    }

    /** One processor on each member publishes those of an updatable stage. */
    final void publishByVersion(Supplier<Map<String, Map<String, Long>>> metrics) {
        versionMetrics = metrics;
    }

    /** One processor on each member does. */
    final void publishPids() {
        publishesPids = true;
    }

    @Override
    public final void report(BiConsumer<Map<String, String>, Map<String, Long>> sink) {
        sink.accept(Map.of(), meter.values());
        versionMetrics.get().forEach((version, values) -> sink.accept(Map.of("version", version), values));
        for (Activity.Running process : publishesPids ? activity.processes() : List.<Activity.Running>of()) {
            Map<String, String> tags =
                    new TreeMap<>(Map.of("worker", process.name().replace("worker ", "")));
            if (!process.version().isEmpty()) {
                tags.put("version", process.version());
            }
            process.child().handle().ifPresent(handle -> sink.accept(tags, Map.of(NamedMeter.PID, handle.pid())));
        }
    }

    /** For before Jet has the processor. Returns true once the worker has imported the handler. */
    abstract boolean start();

    @Override
    public final boolean closeIsCooperative() {
        return true;
    }

    /** Only signals: Jet closes processors one after another, and the supplier waits for them all at once. */
    @Override
    public final void close() {
        release.run();
    }

    /** Tells what Python gets to see of an item. */
    static UnaryOperator<Object> inputOf(StageSettings settings) {
        FunctionEx<Object, ?> inputFn = settings.find(Setting.INPUT_FN).orElse(null);
        return inputFn == null
                ? JetInternals::payloadOf
                : item ->
                        requireNonNull(inputFn.apply(JetInternals.payloadOf(item)), "the input function returned null");
    }

    /** With timestamps, the next input may be Jet's message that the source is idle, which must not overtake results. */
    final boolean takesInput(boolean allEmitted, boolean timestamped, CarefulOutbox outbox) {
        return (allEmitted || !timestamped) && !outbox.hasRefused() && !idleGuard.holdsInput();
    }

    /** The item is null for a timer's output, and the version in a stage that is not updatable. */
    final Object wrapped(@Nullable Object item, Object result, @Nullable String version) {
        if (results == null) {
            return result;
        }
        Object input = item == null ? null : JetInternals.payloadOf(item);
        String name = version == null ? namedVersion : version;
        return result instanceof ItemFailure failure
                ? results.failure(input, failure, name)
                : results.success(input, result, name);
    }

    /** Only JDK and Hazelcast types, because other members read the exception without the job's class loader. */
    final JetException explained(Failure failure) {
        String message = where + ": " + failure.getMessage();
        return failure instanceof RecoverableFailure ? new RestartableException(message) : new JetException(message);
    }
}
