package io.jetsnake.internal.jet;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.hazelcast.core.EntryEvent;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.map.IMap;
import com.hazelcast.map.listener.EntryAddedListener;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.Threads;
import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.process.Activity;
import io.jetsnake.internal.worker.Probe;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Answers the {@link StateQuestions} about the keys of one stage on this member. A worker's own thread for questions turns a
 * pickle into the form that is wanted, since only the workers are sure to have its classes.
 */
final class StateAnswers implements EntryAddedListener<String, byte[]> {
    private static final int MAX_WAITING = 1000;
    private static final Duration POLL = Duration.ofMillis(2);

    private final ProcessorSupplier.Context context;
    private final Activity activity;
    private final IMap<String, byte[]> questions;
    private final List<KeyedProcessor> processors = new CopyOnWriteArrayList<>();
    private final ThreadPoolExecutor thread;
    private final UUID registration;

    StateAnswers(ProcessorSupplier.Context context, Activity activity) {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        this.context = context;
        this.activity = activity;
        this.questions = StateQuestions.mapOf(context.hazelcastInstance(), context.jobId());
        this.thread = new ThreadPoolExecutor(
                0,
                1,
                1,
                SECONDS,
                new LinkedBlockingQueue<>(MAX_WAITING),
                task -> Threads.create("state", loader, task),
                new ThreadPoolExecutor.DiscardPolicy());
        this.registration = questions.addEntryListener(this, true);
        StateQuestions.announce(context);
    }

    void add(KeyedProcessor processor) {
        processors.add(processor);
    }

    @Override
    public void entryAdded(EntryEvent<String, byte[]> event) {
        if (!event.getKey().startsWith(StateQuestions.ANSWER)) {
            thread.execute(() -> attend(event.getKey(), Pickles.list(event.getValue())));
        }
    }

    void close() {
        thread.shutdown();
        thread.getQueue().clear();
        processors.clear();
        if (context.hazelcastInstance().getLifecycleService().isRunning()) {
            try {
                questions.removeEntryListener(registration);
            } catch (RuntimeException e) {
                context.logger().fine("A listener could not be removed", e);
            }
        }
    }

    private void attend(String id, List<?> question) {
        byte[] key = (byte[]) question.get(1);
        KeyedProcessor owner =
                processors.stream().filter(each -> each.isOurs(key)).findAny().orElse(null);
        if (!question.get(0).equals(context.vertexName()) || owner == null || questions.remove(id) == null) {
            return;
        }
        byte[] answer;
        try {
            Deadline deadline = new Deadline(StateQuestions.PATIENCE, "", thread::isShutdown);
            Future<@Nullable Object> read = owner.read(key);
            Object value = deadline.await(read, "reading it");
            answer = value instanceof byte[] pickle
                    ? shown(pickle, ((String) question.get(2)).toLowerCase(Locale.ROOT), deadline)
                    : StateQuestions.answerOf(value, null);
        } catch (Failure | IOException e) {
            answer = StateQuestions.answerOf(null, Failure.describe(e));
        }
        questions.set(StateQuestions.ANSWER + id, answer, StateQuestions.PATIENCE.toSeconds(), SECONDS);
    }

    /** The newest worker has the newest classes. It may be replaced while it is asked. */
    private byte[] shown(byte[] pickle, String form, Deadline deadline) throws IOException {
        for (Probe asked = null; ; deadline.sleep(POLL, "reading it in Python")) {
            if (asked == null || !asked.listens()) {
                asked = activity.processes().stream()
                        .filter(process -> process.name().startsWith("worker"))
                        .map(Probe::new)
                        .filter(Probe::listens)
                        .reduce((older, newer) -> newer)
                        .orElse(null);
                if (asked != null) {
                    asked.askToShow(pickle, form);
                }
            }
            Object answer = asked == null ? null : asked.shown();
            if (answer != null) {
                return Pickles.of(answer);
            }
        }
    }
}
