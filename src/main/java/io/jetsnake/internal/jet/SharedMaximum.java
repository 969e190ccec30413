package io.jetsnake.internal.jet;

import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.map.IMap;

/** The largest number that any processor of one execution has seen, a moment late. For one thread, which may wait. */
public final class SharedMaximum {
    private static final long INTERVAL_NANOS = 200_000_000;

    private final IMap<String, long[]> metadata;
    private final String key;
    private final long execution;
    private long known = Long.MIN_VALUE;
    private long exchanged = System.nanoTime() - INTERVAL_NANOS;

    public SharedMaximum(ProcessorMetaSupplier.Context context, String name) {
        this.metadata = JobMetadata.of(context);
        this.key = "jetsnake.maximum." + name;
        this.execution = context.executionId();
    }

    public long get() {
        return known;
    }

    public void raise(long value) {
        known = Math.max(known, value);
    }

    /** Call it again and again. A write that loses to another is made up for by the next. */
    public void exchange() {
        if (System.nanoTime() - exchanged < INTERVAL_NANOS) {
            return;
        }
        long[] stored = metadata.get(key);
        long shared = stored == null || stored[0] != execution ? Long.MIN_VALUE : stored[1];
        if (known > shared) {
            metadata.set(key, new long[] {execution, known});
        }
        raise(shared);
        exchanged = System.nanoTime();
    }
}
