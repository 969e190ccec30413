package io.jetsnake.internal.kafka;

import com.hazelcast.jet.JetException;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * Makes a sink's calls to Kafka, one at a time. They can wait for minutes, and Jet never interrupts a processor's own thread, so
 * a cancel would have to wait too.
 */
final class SinkThread {
    /** How long the processor waits before Jet gets a turn. */
    private static final Duration TURN = Duration.ofMillis(100);

    private static final Duration CLOSE_TIME = Duration.ofSeconds(2);

    private final KafkaErrors errors;
    private final ExecutorService executor;
    private Future<?> current = CompletableFuture.completedFuture(null);
    private String awaited = "";
    private volatile boolean isClosed;

    SinkThread(KafkaErrors errors) {
        this.errors = errors;
        this.executor = Executors.newSingleThreadExecutor(task -> {
            Thread thread = new Thread(task, "jetsnake kafka sink");
            thread.setDaemon(true);
            return thread;
        });
    }

    /** Waits a moment for the last task, and throws what that has thrown. */
    boolean isIdle() {
        try {
            current.get(TURN.toMillis(), TimeUnit.MILLISECONDS);
            return true;
        } catch (java.util.concurrent.TimeoutException e) {
            return false;
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException error
                    ? errors.of(error)
                    : new JetException(String.valueOf(e.getCause()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
    }

    /** Throws what the last task has thrown, without waiting for it. */
    void throwIfFailed() {
        if (current.isDone()) {
            isIdle();
        }
    }

    /** For when it is idle. */
    void begin(Runnable task) {
        current = executor.submit(task);
        awaited = "";
    }

    /** Returns whether the task is done. Until then, the caller has to repeat this with the same name. */
    boolean finish(String name, Runnable task) {
        if (!awaited.equals(name) && isIdle()) {
            begin(task);
            awaited = name;
        }
        boolean isDone = awaited.equals(name) && isIdle();
        awaited = isDone ? "" : awaited;
        return isDone;
    }

    /** For a task, between two of its short waits. */
    void throwIfClosed() {
        if (isClosed) {
            throw new CancellationException();
        }
    }

    /** @param endWaits ends whatever long wait the task may be in */
    void close(Runnable endWaits) throws InterruptedException {
        isClosed = true;
        executor.shutdown();
        endWaits.run();
        executor.awaitTermination(CLOSE_TIME.toMillis(), TimeUnit.MILLISECONDS);
    }
}
