package io.jetsnake.cli.gateway;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.cli.Session;
import io.jetsnake.cli.Stop;
import io.jetsnake.cli.remote.Parcels;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * One action of a Python program, from its connection to the end of its job. One thread runs the job and sends the
 * results. Another takes the items, and then waits for Python to close its side, which cancels the job.
 */
final class Action {
    private static final long POLL_MILLIS = 10;
    /** For Python to read the last frame. Closing with unread input would reset the connection and lose it. */
    private static final Duration LINGER = Duration.ofSeconds(30);

    private final Session session;
    private final Plan plan;
    private final Gateway gateway;
    private final ServerSocket server;
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile @Nullable DataSocket socket;
    private long listsSent;
    private long listsReceived;
    private volatile boolean cancelled;
    private volatile @Nullable RuntimeException intakeFailure;

    Action(Session session, Plan plan, Gateway gateway) throws IOException {
        this.session = session;
        this.plan = plan;
        this.gateway = gateway;
        this.server = new ServerSocket(0, 0, Gateway.loopback());
    }

    /** Returns the port. The work starts once Python has connected, and what it returns goes to Python. */
    int begin(FunctionEx<Action, String> work, Runnable afterwards) {
        daemon("jetsnake action", () -> {
            try (DataSocket accepted = DataSocket.accept(server, gateway.secret())) {
                socket = accepted;
                Thread intake = daemon("jetsnake intake", () -> takeItems(accepted));
                perform(work, accepted);
                intake.join(LINGER.toMillis());
            } catch (IOException | InterruptedException e) {
                cancelled = true; // Nobody is left to tell.
            } finally {
                ended.countDown();
                afterwards.run();
            }
        });
        return server.getLocalPort();
    }

    /** Returns once the job has ended and cleaned up, however that came about. */
    void runToEnd(Pipeline pipeline) throws Exception {
        Job job = session.submit(pipeline, Session::withoutRestarts);
        try {
            CompletableFuture<Void> future = job.getFuture();
            for (boolean done = false, idle = false; !(done && idle); ) {
                if (cancelled) {
                    throw Objects.requireNonNullElse(intakeFailure, new CancellationException());
                }
                done = future.isDone();
                idle = !forwardResults(done ? 0 : POLL_MILLIS);
            }
            Session.join(job);
            checkNothingIsMissing();
        } finally {
            if (!job.getFuture().isDone()) {
                Session.cancel(job);
            }
        }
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
        if (!ended.await(Session.CANCEL_MINUTES, MINUTES)) {
            throw Stop.failure("a cancelled job has not ended");
        }
    }

    /** A queue loses what it holds if it is cleared, or if it has no backup and its member dies. */
    private synchronized void checkNothingIsMissing() {
        Parcels parcels = plan.parcels();
        if ((plan.takesItems() && parcels.listsTaken(session.hazelcast()) != listsSent)
                || (plan.givesResults() && parcels.listsGiven(session.hazelcast()) != listsReceived)) {
            throw Stop.failure("the job has ended, but items are missing. Was a queue in the cluster cleared?");
        }
    }

    private void perform(FunctionEx<Action, String> work, DataSocket python) throws IOException {
        String outcome;
        boolean succeeded = false;
        try {
            try {
                outcome = work.applyEx(this);
            } finally {
                destroyQueues();
            }
            succeeded = true;
        } catch (Exception | LinkageError | OutOfMemoryError e) {
            outcome = gateway.explain(e);
        }
        python.sendEnd(succeeded, outcome);
    }

    private boolean forwardResults(long patienceMillis) throws InterruptedException, IOException {
        if (!plan.givesResults()) {
            Thread.sleep(patienceMillis);
            return false;
        }
        List<byte[]> parcels = plan.parcels().out(session.hazelcast()).poll(patienceMillis, MILLISECONDS);
        if (parcels != null) {
            listsReceived++;
            requireNonNull(socket).send(parcels);
        }
        return parcels != null;
    }

    private void takeItems(DataSocket python) {
        try {
            List<byte[]> parcels = new ArrayList<>();
            long bytes = 0;
            for (byte[] parcel; (parcel = python.receive()) != null; ) {
                parcels.add(parcel);
                bytes += parcel.length;
                if (Parcels.isFull(parcels.size(), bytes)) {
                    enqueue(parcels);
                    parcels.clear();
                    bytes = 0;
                }
            }
            if (!parcels.isEmpty()) {
                enqueue(parcels);
            }
            enqueue(new ArrayList<>());
            python.drain();
        } catch (IOException e) {
            // The same as an orderly close.
        } finally {
            cancelled = true;
        }
    }

    /** After a failure or the end, Python's items are still taken, so that it gets to read why. */
    private synchronized void enqueue(List<byte[]> parcels) {
        try {
            if (plan.takesItems() && !cancelled) {
                listsSent++;
                plan.parcels().in(session.hazelcast()).add(parcels);
            }
        } catch (RuntimeException e) {
            intakeFailure = e;
            cancelled = true;
        }
    }

    private synchronized void destroyQueues() {
        cancelled = true;
        if (plan.takesItems()) {
            plan.parcels().in(session.hazelcast()).destroy();
        }
        if (plan.givesResults()) {
            plan.parcels().out(session.hazelcast()).destroy();
        }
        plan.parcels().forgetCounts(session.hazelcast());
    }

    private static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
