package io.jetsnake.client.gateway;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.Job;
import io.jetsnake.client.Failures;
import io.jetsnake.client.RunFailedException;
import io.jetsnake.client.member.Chunks;
import io.jetsnake.client.plan.PlanRun;
import io.jetsnake.internal.Threads;
import io.jetsnake.internal.jet.JobStops;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * One action of a Python program, from its connection to the end of its job. One thread runs the job, and moves batches
 * between the socket and the {@link Transport}. Another reads the socket, and so sees at once when Python cancels by closing
 * its side. Python sends only a little more than has been passed on.
 */
final class Action {
    private static final long POLL_MILLIS = 10;
    /** For Python to read the last frame. Closing with unread input would reset the connection and lose it. */
    private static final Duration LINGER = Duration.ofSeconds(30);
    /** Stands in the queue for the end of the items. No batch is empty. */
    private static final byte[] END = {};

    private final PlanRun run;
    private final ServerSocket server;
    private final Queue<byte[]> received = new ConcurrentLinkedQueue<>();
    private final List<Object> unsent = new ArrayList<>();
    private final CountDownLatch ended = new CountDownLatch(1);
    private int unsentBytes;
    private volatile @Nullable DataSocket socket;
    private volatile boolean cancelled;
    private volatile @Nullable OutOfMemoryError readFailure;

    Action(PlanRun run) throws IOException {
        this.run = run;
        this.server = new ServerSocket(0, 0, DataSocket.loopback());
    }

    /** Returns the port. The work starts once Python has connected, and what it returns goes to Python. */
    int begin(String secret, FunctionEx<Action, String> work, Runnable afterwards) {
        Threads.start("action", () -> {
            try (DataSocket accepted = DataSocket.accept(server, secret)) {
                socket = accepted;
                Thread reader = Threads.start("items", () -> read(accepted));
                perform(work, accepted);
                reader.join(LINGER.toMillis());
            } catch (IOException | InterruptedException e) {
                run.transport().close(); // Nobody is left to tell.
            } finally {
                ended.countDown();
                afterwards.run();
            }
        });
        return server.getLocalPort();
    }

    /** Returns the job's id once it has succeeded, and Python has been sent all of its results. */
    String runToEnd() throws Exception {
        Job job = run.start(this::isCancelled);
        DataSocket python = requireNonNull(socket);
        for (List<Object> results = List.of(); results != null; ) {
            if (readFailure != null) {
                throw readFailure;
            }
            if (cancelled) {
                throw new CancellationException();
            }
            python.send(results);
            results = run.transport().receive(job, 0, passItemsOn(python) ? 1 : POLL_MILLIS);
        }
        run.commit();
        return job.getIdString();
    }

    boolean isCancelled() {
        return cancelled;
    }

    /** Cancels, also if Python does not read. */
    void abandon() {
        cancelled = true;
        DataSocket open = socket;
        try (server) {
            if (open != null) {
                open.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void awaitEnd() throws InterruptedException {
        if (!ended.await(JobStops.CANCEL_MINUTES, MINUTES)) {
            throw new RunFailedException("a cancelled job has not ended");
        }
    }

    private void perform(FunctionEx<Action, String> work, DataSocket python) throws IOException {
        String outcome;
        boolean succeeded = false;
        try {
            try {
                outcome = work.applyEx(this);
            } finally {
                run.close();
            }
            succeeded = true;
        } catch (Exception | LinkageError | OutOfMemoryError e) {
            outcome = Failures.forPython(e);
        }
        python.sendEnd(succeeded, outcome);
    }

    /** Returns whether any have gone. */
    private boolean passItemsOn(DataSocket python) throws IOException {
        for (boolean any = false; ; any = true) {
            for (byte[] next;
                    !Chunks.isFull(unsent.size(), unsentBytes)
                            && (next = received.peek()) != null
                            && next.length > 0; ) {
                unsent.add(received.remove());
                unsentBytes += next.length;
            }
            if (unsent.isEmpty() && Arrays.equals(received.peek(), END)) {
                received.remove();
                run.transport().finish();
            }
            if (unsent.isEmpty() || !run.transport().deal(unsent)) {
                return any;
            }
            python.sendTaken(unsentBytes);
            unsent.clear();
            unsentBytes = 0;
        }
    }

    private void read(DataSocket python) {
        try {
            try {
                for (byte[] batch; (batch = python.receive()) != null; ) {
                    received.add(batch);
                }
                received.add(END);
            } catch (OutOfMemoryError e) {
                readFailure = e;
            }
            python.drain();
        } catch (IOException e) {
            // The same as an orderly close.
        } finally {
            cancelled = true;
        }
    }
}
