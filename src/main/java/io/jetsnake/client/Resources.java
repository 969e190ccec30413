package io.jetsnake.client;

import com.hazelcast.function.ConsumerEx;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;

/** Closes what a command holds, newest first: when the command ends, and also on Ctrl-C. */
public final class Resources implements AutoCloseable {
    private static volatile boolean exiting;

    private final Deque<AutoCloseable> held = new ArrayDeque<>();

    public Resources() {
        this(true);
    }

    private Resources(boolean onSignal) {
        if (onSignal) {
            Runtime.getRuntime()
                    .addShutdownHook(new Thread(
                            () -> {
                                exiting = true;
                                close();
                            },
                            "jetsnake clean-up"));
        }
    }

    /** For a part that may end before the rest. Whoever opens it has to see to Ctrl-C. */
    public static Resources nested() {
        return new Resources(false);
    }

    public static boolean isExiting() {
        return exiting;
    }

    /** A signal that comes while the resource is being made waits for it, so that it is closed too. */
    public synchronized <T> T open(Callable<T> maker, ConsumerEx<T> closer) throws Exception {
        if (exiting) {
            throw new RunFailedException("interrupted");
        }
        T resource = maker.call();
        held.push(() -> closer.acceptEx(resource));
        return resource;
    }

    @Override
    public synchronized void close() {
        while (!held.isEmpty()) {
            try {
                held.pop().close();
            } catch (Exception e) {
                System.err.println("jetsnake: could not clean up: " + Failures.describe(e));
            }
        }
    }
}
