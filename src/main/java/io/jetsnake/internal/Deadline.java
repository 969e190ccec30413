package io.jetsnake.internal;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Bounds a background task in time, and lets it be cancelled.
 *
 * <p>We never interrupt our threads: in a job jar, classes load through an IMap, and one interrupted load leaves
 * that class unusable for the clean-up that follows.
 */
public final class Deadline {
    /** How long a wait may go without noticing that it was cancelled. */
    public static final long TICK_MILLIS = 25;

    private final long started = System.nanoTime();
    private final Duration limit;
    private final String advice;
    private final BooleanSupplier cancelled;

    /** The advice is a sentence for the user whose task runs out of time. */
    public Deadline(Duration limit, String advice, BooleanSupplier cancelled) {
        this.limit = limit;
        this.advice = advice;
        this.cancelled = cancelled;
    }

    /** A deadline that cannot be cancelled, for clean-up. */
    public static Deadline after(Duration limit) {
        return new Deadline(limit, "", () -> false);
    }

    /** One that is cancelled with this one, and has its own limit from now. */
    public Deadline within(Duration shorter) {
        return new Deadline(shorter, "", cancelled);
    }

    /** Throws {@link Passed} if the activity has to stop. */
    public void check(String activity) {
        if (cancelled.getAsBoolean()) {
            throw new Passed(activity + " was cancelled", true);
        }
        if (Duration.ofNanos(System.nanoTime() - started).compareTo(limit) >= 0) {
            throw new Passed((activity + " did not finish within " + describe(limit) + ". " + advice).strip(), false);
        }
    }

    public <T> T await(Future<T> future, String activity) {
        while (!isDoneWithin(future, Duration.ofMillis(TICK_MILLIS))) {
            check(activity);
        }
        return resultOf(future);
    }

    public void sleep(Duration pause, String activity) {
        long end = System.nanoTime() + pause.toNanos();
        for (long left = pause.toNanos(); left > 0; left = end - System.nanoTime()) {
            check(activity);
            LockSupport.parkNanos(Math.min(left, TimeUnit.MILLISECONDS.toNanos(TICK_MILLIS)));
        }
    }

    /** Waits for at most the given time. A future that has failed is done too. */
    public static boolean isDoneWithin(Future<?> future, Duration patience) {
        try {
            future.get(TimeUnit.NANOSECONDS.convert(patience), TimeUnit.NANOSECONDS);
            return true;
        } catch (ExecutionException | TimeoutException e) {
            return future.isDone();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Passed("a wait was interrupted", true);
        }
    }

    /** Looks at the condition again and again, for at most the given time. Returns whether it has come true. */
    public static boolean holdsWithin(Duration patience, Duration interval, BooleanSupplier condition) {
        for (long started = System.nanoTime(); !condition.getAsBoolean(); ) {
            if (System.nanoTime() - started > patience.toNanos()) {
                return false;
            }
            isDoneWithin(new CompletableFuture<>(), interval);
        }
        return true;
    }

    /** The same as {@link #isDoneWithin}, but it throws what the future has failed with. */
    public static boolean hasSucceededWithin(Future<?> future, Duration patience) {
        boolean done = isDoneWithin(future, patience);
        if (done) {
            resultOf(future);
        }
        return done;
    }

    /** The value of a future that is done, or its exception without a wrapper. */
    public static <T> T resultOf(Future<T> done) {
        try {
            return done.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException unchecked
                    ? unchecked
                    : new Failure(String.valueOf(e.getCause()), e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Passed("a wait was interrupted", true);
        }
    }

    public static String describe(Duration duration) {
        return duration.toMillisPart() == 0 ? duration.toSeconds() + " s" : duration.toMillis() + " ms";
    }

    /** The task ran out of time or was cancelled. Trying again is pointless either way. */
    public static final class Passed extends Failure {
        private final boolean cancelled;

        private Passed(String message, boolean cancelled) {
            super(message);
            this.cancelled = cancelled;
        }

        public boolean wasCancelled() {
            return cancelled;
        }

        public Passed with(String details) {
            return new Passed(getMessage() + details, cancelled);
        }
    }
}
