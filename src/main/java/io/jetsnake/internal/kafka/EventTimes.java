package io.jetsnake.internal.kafka;

import com.hazelcast.jet.Traverser;
import com.hazelcast.jet.core.EventTimeMapper;
import com.hazelcast.jet.core.EventTimePolicy;
import com.hazelcast.jet.core.Watermark;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Gives a Java pipeline's records their timestamps and watermarks. Jet's mapper takes a partition for idle when nothing has been
 * read from it, whatever the reason. Here it is idle only while the brokers keep confirming that it has nothing to read.
 */
final class EventTimes {
    private static final long NONE = Long.MIN_VALUE;
    private static final long IDLE = Long.MAX_VALUE;

    /** One partition's place in the mapper, which an idle one has left. */
    static final class Clock {
        private int index = -1;
        private long watermark = NONE;
        private long quietSince;
        private boolean isQuiet;
    }

    private final EventTimeMapper<Object> mapper;
    private final long idleNanos;
    private final Consumer<Object> output;
    private final List<Clock> active = new ArrayList<>();
    private long emitted = NONE;
    private boolean isIdle;

    EventTimes(EventTimePolicy<Object> policy, Consumer<Object> output) {
        this.idleNanos = TimeUnit.MILLISECONDS.toNanos(policy.idleTimeoutMillis());
        this.output = output;
        this.mapper = new EventTimeMapper<>(EventTimePolicy.eventTimePolicy(
                policy.timestampFn(),
                policy.wrapFn(),
                policy.newWmPolicyFn(),
                policy.watermarkThrottlingFrameSize(),
                policy.watermarkThrottlingFrameOffset(),
                0));
    }

    Clock newClock() {
        Clock clock = new Clock();
        activate(clock);
        return clock;
    }

    long watermarkOf(Clock clock) {
        return clock.index < 0 ? clock.watermark : Math.max(clock.watermark, mapper.getWatermark(clock.index));
    }

    void restore(Clock clock, long watermark) {
        mapper.restoreWatermark(clock.index, watermark);
    }

    void add(Clock clock, Object item, long recordTime) {
        doubt(clock);
        pass(mapper.flatMapEvent(item, clock.index, recordTime));
    }

    /** For when there is no record, since a watermark may follow the member's clock. */
    void advance() {
        pass(mapper.flatMapIdle());
    }

    /** At that time, the partition had nothing to read. */
    void confirmQuiet(Clock clock, long nanos) {
        clock.quietSince = clock.isQuiet ? clock.quietSince : nanos;
        clock.isQuiet = true;
        if (idleNanos > 0 && clock.index >= 0 && nanos - clock.quietSince >= idleNanos) {
            int index = clock.index;
            clock.watermark = watermarkOf(clock);
            clock.index = -1;
            active.remove(index);
            active.subList(index, active.size()).forEach(later -> later.index--);
            pass(mapper.removePartition(index));
        }
    }

    /** The partition may have something to read. */
    void doubt(Clock clock) {
        clock.isQuiet = false;
        if (clock.index < 0) {
            activate(clock);
        }
    }

    /** Later stages wait for this processor again once it gives them a watermark, which has to be a new one. */
    private void activate(Clock clock) {
        clock.index = active.size();
        active.add(clock);
        mapper.addPartitions(1);
        if (isIdle) {
            isIdle = false;
            output.accept(new Watermark(++emitted));
        }
    }

    private void pass(Traverser<Object> messages) {
        for (Object message; (message = messages.next()) != null; ) {
            if (!(message instanceof Watermark watermark)) {
                output.accept(message);
            } else if (watermark.timestamp() == IDLE ? !isIdle : watermark.timestamp() > emitted) {
                isIdle = watermark.timestamp() == IDLE;
                emitted = isIdle ? emitted : watermark.timestamp();
                output.accept(watermark);
            }
        }
    }
}
