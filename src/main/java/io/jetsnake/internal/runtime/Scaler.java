package io.jetsnake.internal.runtime;

import io.jetsnake.internal.spec.Range;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides how many workers a pool should have. While it is behind, the pool doubles, and goes back if that did not
 * raise its throughput. It shrinks once fewer workers would have done for a while. Each decision that has to be
 * undone makes the next of its kind wait twice as long, so the pool does not swing.
 */
final class Scaler {
    /** The reason completes a sentence for the log. */
    record Decision(int workers, String reason) {}

    /** Of a doubling. A smaller step has to bring a third of what it could. */
    private static final double MIN_GAIN = 0.1;
    /** How busy the workers should be after the pool has shrunk. */
    private static final double USE = 0.75;

    private static final double FIRST_CALM_SECONDS = 10;
    private static final double FIRST_HOLD_SECONDS = 30;
    private static final double MAX_WAIT_SECONDS = 600;
    /** Growth this soon shows that the pool should not have shrunk. */
    private static final double REGRET_SECONDS = 60;

    private final Range range;
    private final int cores;
    private final IntSupplier fitInMemory;
    /** The sum of the windows' lengths. */
    private double now;

    private double perWorker;

    /** What the pool did before it grew, until that step has been judged. */
    private @Nullable Demand before;

    private boolean doubted;
    private double hold = FIRST_HOLD_SECONDS;
    private double heldUntil;
    private String lastObstacle = "";

    private double calm = FIRST_CALM_SECONDS;
    private double calmSince;
    private int mostNeeded;
    private double shrunk = Double.NEGATIVE_INFINITY;

    /** @param fitInMemory tells how many more workers the machine has memory for */
    Scaler(Range range, int cores, IntSupplier fitInMemory) {
        this.range = range;
        this.cores = cores;
        this.fitInMemory = fitInMemory;
    }

    /** A decision may be to stay, with a reason that has not been given yet. */
    Optional<Decision> decide(Demand demand) {
        now += demand.seconds();
        if (!demand.behind()) {
            before = null;
            return shrink(demand);
        }
        endCalm();
        if (demand.capacity() == 0) { // Only another worker can help, and there is nothing to judge a step by.
            before = null;
        } else {
            perWorker = demand.capacity() / demand.workers();
        }
        if (before != null && !hasGained(before, demand)) {
            doubted = !doubted; // A new worker's first calls are slow, so it gets a second window.
            return doubted ? Optional.empty() : Optional.of(undo(before, demand));
        }
        hold = before == null ? hold : FIRST_HOLD_SECONDS;
        before = null;
        return now < heldUntil ? Optional.empty() : grow(demand);
    }

    /** A new worker has not started. */
    void holdBack() {
        before = null;
        heldUntil = now + hold;
        hold = Math.min(2 * hold, MAX_WAIT_SECONDS);
    }

    private Optional<Decision> grow(Demand demand) {
        int workers = demand.workers();
        if (workers >= range.max()) {
            return stay(workers, "that is the maximum");
        }
        int byCores = (int) Math.min(workers, (cores - demand.cores()) / (demand.cores() / workers) + 0.5);
        if (byCores < 1) {
            return stay(workers, "they use all of the machine's cores");
        }
        int byMemory = fitInMemory.getAsInt();
        if (byMemory < 1) {
            return stay(workers, "the machine has no memory for another");
        }
        if (now - shrunk < REGRET_SECONDS) {
            calm = Math.min(2 * calm, MAX_WAIT_SECONDS);
            shrunk = Double.NEGATIVE_INFINITY;
        }
        before = demand.capacity() == 0 ? null : demand;
        doubted = false;
        lastObstacle = "";
        return Optional.of(new Decision(
                Math.min(range.max(), workers + Math.min(byCores, byMemory)),
                format(
                        "items are waiting at %,.1f a second, and the workers use %.1f of %d cores",
                        demand.capacity(), demand.cores(), cores)));
    }

    private Optional<Decision> stay(int workers, String obstacle) {
        boolean told = obstacle.equals(lastObstacle);
        lastObstacle = obstacle;
        return told ? Optional.empty() : Optional.of(new Decision(workers, "items are waiting, but " + obstacle));
    }

    private static boolean hasGained(Demand smaller, Demand larger) {
        double possible = (double) larger.workers() / smaller.workers() - 1;
        return larger.capacity() >= smaller.capacity() * (1 + Math.min(MIN_GAIN, possible / 3));
    }

    private Decision undo(Demand smaller, Demand larger) {
        String reason = format(
                "more did not raise the throughput (%,.1f items a second against %,.1f). The next try is in %.0f s",
                larger.capacity(), smaller.capacity(), hold);
        perWorker = smaller.capacity() / smaller.workers();
        holdBack();
        return new Decision(smaller.workers(), reason);
    }

    private Optional<Decision> shrink(Demand demand) {
        // A handler with a cost for each call is always busy, with batches that could be much larger.
        double working = perWorker > 0 ? Math.min(demand.busy(), demand.rate() / perWorker) : demand.busy();
        int needed = Math.max(range.min(), (int) Math.ceil((demand.rate() == 0 ? demand.busy() : working) / USE));
        mostNeeded = Math.max(mostNeeded, needed);
        if (needed >= demand.workers()) {
            endCalm();
        }
        if (now - calmSince < calm) {
            return Optional.empty();
        }
        Decision decision = new Decision(
                mostNeeded,
                format(
                        "fewer would have done for %.0f s, now at %,.1f items a second",
                        now - calmSince, demand.rate()));
        shrunk = now;
        heldUntil = now;
        lastObstacle = "";
        endCalm();
        return Optional.of(decision);
    }

    private void endCalm() {
        calmSince = now;
        mostNeeded = 0;
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static String format(String text, Object... values) {
        return String.format(Locale.ROOT, text, values);
    }
}
