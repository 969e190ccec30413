package io.jetsnake.internal;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import org.jspecify.annotations.Nullable;

/**
 * Stops something that grows before it fills the heap. A JVM that is almost out of memory does little but collect garbage,
 * so it would neither answer nor fail. It is for one thread at a time.
 */
public final class HeapGuard {
    /** Above this share of the old generation, a collection shows how much of that is garbage. */
    private static final double SUSPECT = 0.85;

    private static final double FULL = 0.80;

    /** The heap is looked at only after this much more growth, so a small or steady job is not blamed for another's use. */
    private static final long STEP = Math.min(Runtime.getRuntime().maxMemory() / 512, 16 << 20);

    private final String subject;
    private final String remedy;
    private long checkedAt;

    public HeapGuard(String subject, String remedy) {
        this.subject = subject;
        this.remedy = remedy;
    }

    /** Takes an estimate of the bytes that the subject holds now. Throws a {@link Failure} if it may not grow further. */
    public void holds(long bytes) {
        if (bytes - checkedAt > STEP) {
            checkedAt = bytes;
            if (isFull()) {
                throw new Failure(subject + " has outgrown the member's heap of "
                        + (Runtime.getRuntime().maxMemory() >> 20) + " MiB. " + remedy);
            }
        }
    }

    /** Of the heap's pools, only the one for long-lived objects supports a threshold. */
    private static synchronized boolean isFull() {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getType() == MemoryType.HEAP
                    && pool.isUsageThresholdSupported()
                    && isAbove(pool.getUsage(), SUSPECT)) {
                System.gc();
                return isAbove(pool.getCollectionUsage(), FULL);
            }
        }
        return false;
    }

    private static boolean isAbove(@Nullable MemoryUsage usage, double share) {
        return usage != null && usage.getMax() > 0 && usage.getUsed() > share * usage.getMax();
    }
}
