package io.jetsnake.internal.versions;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.metrics.MetricRegistry;
import io.jetsnake.internal.runtime.Workers;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.state.EntryProtocol;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.WorkerChannel;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;

/** One version's workers, with no process. They answer an item with their version's name and that item. */
final class FakeWorkers implements Workers, WorkerChannel {
    final Queue<Object> unanswered = new ConcurrentLinkedQueue<>();
    volatile boolean holdsAnswers;
    volatile String fault;
    volatile Boolean closedInOrder;

    private final StageSettings settings;
    private final MetricRegistry registry = new MetricRegistry();

    FakeWorkers(StageSettings settings) {
        this.settings = settings;
    }

    @Override
    public boolean awaitStart(Duration patience) {
        throwIfFaulty();
        return true;
    }

    @Override
    public boolean offer(Object item) {
        return unanswered.add(item);
    }

    @Override
    public boolean send(boolean flush) {
        return false;
    }

    @Override
    public Answer poll() {
        throwIfFaulty();
        if (holdsAnswers || unanswered.isEmpty()) {
            return null;
        }
        List<Object> items = List.copyOf(unanswered);
        unanswered.clear();
        return new Answer(items, items.stream().map(this::resultOf).toList(), false);
    }

    @Override
    public WorkerChannel channel(int processor, EntryProtocol state) {
        return this;
    }

    @Override
    public void report(int processor, BiConsumer<Map<String, String>, Map<String, Long>> sink) {}

    @Override
    public StageSettings settings() {
        return settings;
    }

    @Override
    public MetricRegistry registry() {
        return registry;
    }

    @Override
    public boolean finish() {
        return true;
    }

    @Override
    public void close(boolean succeeded) {
        closedInOrder = succeeded;
    }

    /** An item may name the kind of failure that it is to have. */
    private Object resultOf(Object item) {
        String version = settings.get(Setting.VERSION);
        return item instanceof ItemFailure.Kind kind ? ItemFailure.of(kind, version + " failed") : version + " " + item;
    }

    private void throwIfFaulty() {
        if (fault != null) {
            throw new Failure(fault);
        }
    }
}
