package io.jetsnake.internal.jet;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.RestartableException;
import com.hazelcast.jet.core.Processor;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.RecoverableFailure;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.control.PluginClient;
import io.jetsnake.internal.hazelcast.OwnMetrics;
import io.jetsnake.internal.metrics.Meter;
import io.jetsnake.internal.metrics.MetricRegistry;
import io.jetsnake.internal.metrics.RecentTimes;
import io.jetsnake.internal.process.Activity;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.runtime.WorkerGroup;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A cooperative processor in front of Python. Nothing wakes it, so every callback polls. */
abstract class WorkerProcessor implements Processor, OwnMetrics {
    final Stage stage;
    final IdleGuard idleGuard;
    final boolean carriesKeys;
    final StallWarning stallWarning;

    /** For what the processor measures itself. */
    final MetricRegistry registry = new MetricRegistry();

    private final int index;
    private final boolean keepsFailures;
    private final @Nullable String namedVersion;
    private final RecentTimes latencies = new RecentTimes();
    private final Deque<Arrival> arrivals = new ArrayDeque<>();
    private long arrived;
    private boolean hasFinished;

    /** What a stage's processors on one member have in common. The text names the stage and the member. */
    record Stage(
            StageSettings settings,
            WorkerGroup workers,
            @Nullable PluginClient plugin,
            ResultFactory results,
            String where,
            Logs logs) {

        /** Only JDK and Hazelcast types, because other members read the exception without the job's class loader. */
        JetException explained(Failure failure) {
            String message = where + ": " + failure.getMessage();
            return failure instanceof RecoverableFailure
                    ? new RestartableException(message)
                    : new JetException(message);
        }
    }

    /** Items that came together, the last of which has this position. */
    private record Arrival(long position, long count, long nanos) {}

    WorkerProcessor(Stage stage, int index) {
        StageSettings settings = stage.settings();
        this.stage = stage;
        this.index = index;
        this.idleGuard =
                new IdleGuard(settings.find(Setting.SOURCE_IDLE_TIMEOUT).orElse(Duration.ZERO));
        this.carriesKeys = settings.get(Setting.CARRIES_KEYS);
        this.keepsFailures = settings.keepsFailures();
        this.namedVersion = settings.find(Setting.VERSION).orElse(null);
        this.stallWarning =
                new StallWarning(settings.find(Setting.SOURCE_IDLE_TIMEOUT).orElse(null), stage.logs()::warning);
    }

    /** The first processor on each member also publishes the plugin's metrics and the workers' pids. */
    @Override
    public final void report(BiConsumer<Map<String, String>, Map<String, Long>> sink) {
        Map<String, Long> untagged = registry.values();
        latencies.putInto(untagged, Meter.LATENCY_MICROS);
        stage.workers().report(index, (tags, values) -> {
            if (tags.isEmpty()) {
                untagged.putAll(values);
            } else {
                sink.accept(tags, values);
            }
        });
        if (index == 0 && stage.plugin() != null) {
            untagged.putAll(stage.plugin().metrics());
        }
        sink.accept(Map.of(), untagged);
        for (Activity.Running process :
                index == 0 ? stage.logs().activity().processes() : List.<Activity.Running>of()) {
            Map<String, String> tags =
                    new TreeMap<>(Map.of("worker", process.name().replace("worker ", "")));
            if (!process.version().isEmpty()) {
                tags.put("version", process.version());
            }
            process.child().handle().ifPresent(handle -> sink.accept(tags, Map.of(Meter.PID, handle.pid())));
        }
    }

    @Override
    public final boolean closeIsCooperative() {
        return true;
    }

    /** Only signals: Jet closes processors one after another, and the supplier waits for them all at once. */
    @Override
    public final void close() {
        stage.workers().release(index);
    }

    /** Tells what Python gets to see of an item. */
    static UnaryOperator<Object> inputOf(StageSettings settings) {
        FunctionEx<Object, ?> inputFn = settings.find(Setting.INPUT_FN).orElse(null);
        return inputFn == null
                ? KeyedItem::payloadOf
                : item -> requireNonNull(inputFn.apply(KeyedItem.payloadOf(item)), "the input function returned null");
    }

    /** With timestamps, the next input may be Jet's message that the source is idle, which must not overtake results. */
    final boolean takesInput(boolean allEmitted, boolean timestamped, CarefulOutbox outbox) {
        return (allEmitted || !timestamped) && !outbox.hasRefused() && !idleGuard.holdsInput();
    }

    /** Takes the time in the stage from how many items the processor has accepted and emitted so far. */
    final void track(long accepted, long emitted) {
        if (accepted > arrived) {
            arrivals.add(new Arrival(accepted, accepted - arrived, System.nanoTime()));
            arrived = accepted;
        }
        while (!arrivals.isEmpty() && arrivals.element().position <= emitted) {
            Arrival done = arrivals.remove();
            long now = System.nanoTime();
            latencies.add(now - done.nanos, done.count, now);
        }
    }

    /** For when the processor's worker is gone. Returns true once the plugin's final metrics are there. */
    final boolean finishPlugin() {
        PluginClient plugin = stage.plugin();
        if (plugin != null && !hasFinished) {
            hasFinished = true;
            plugin.workerFinished();
        }
        return plugin == null || index > 0 || plugin.hasReported();
    }

    /** The item is null for a timer's output, and the version in a stage that is not updatable. */
    final Object wrapped(@Nullable Object item, Object result, @Nullable String version) {
        if (!keepsFailures) {
            return result;
        }
        Object input = item == null ? null : KeyedItem.payloadOf(item);
        String name = version == null ? namedVersion : version;
        return result instanceof ItemFailure failure
                ? stage.results().failure(input, failure, name)
                : stage.results().success(input, result, name);
    }

    final boolean explaining(BooleanSupplier step) {
        try {
            return step.getAsBoolean();
        } catch (Failure e) {
            throw stage.explained(e);
        }
    }
}
