package io.jetsnake.internal.jet;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.hazelcast.jet.core.EventTimePolicy;
import io.jetsnake.internal.Deadline;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Warns when the stage has stood still for so long that events may be dropped as late.
 *
 * <p>A source takes a partition for idle if it has read nothing from it for a while, also if the reason is that we held
 * the source back. The partition that it reads first afterwards then moves the watermark alone. No later stage can
 * undo that.
 */
final class StallWarning {
    private final Duration idleTimeout;
    /** Half the timeout, because a partition may have had its last turn well before the stall began. */
    private final long patience;

    private final Consumer<String> log;
    private long lastEmitted = -1;
    private long since;
    private boolean warned;

    StallWarning(@Nullable Duration idleTimeout, Consumer<String> log) {
        this.idleTimeout =
                Objects.requireNonNullElse(idleTimeout, Duration.ofMillis(EventTimePolicy.DEFAULT_IDLE_TIMEOUT));
        this.patience = this.idleTimeout.isZero() ? Long.MAX_VALUE : NANOSECONDS.convert(this.idleTimeout) / 2;
        this.log = log;
    }

    /** @param busy whether any timestamped item is waiting or in flight */
    void observe(boolean busy, long emitted) {
        if (!busy) {
            lastEmitted = -1;
        } else if (emitted != lastEmitted) {
            lastEmitted = emitted;
            since = System.nanoTime();
            warned = false;
        } else if (!warned && System.nanoTime() - since >= patience) {
            warned = true;
            log.accept("no result has left for " + Deadline.describe(idleTimeout.dividedBy(2)) + ". A source that is "
                    + "held back for " + Deadline.describe(idleTimeout) + " takes its partitions for idle, and windows "
                    + "may then drop their events as late. Give the source a longer setPartitionIdleTimeout, or 0.");
        }
    }
}
