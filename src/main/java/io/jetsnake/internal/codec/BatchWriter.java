package io.jetsnake.internal.codec;

import com.hazelcast.nio.serialization.HazelcastSerializationException;
import java.nio.ByteBuffer;

/** Encodes the items of one batch after another. */
public interface BatchWriter {
    /**
     * Returns false if the item has to start a batch of its own. Then, and after a {@link Mismatch}, the batch is as
     * it was.
     */
    boolean add(Object item);

    /** About how many bytes the batch has so far. */
    long size();

    /** How many of those added so far are no items for the handler, and so say nothing about the cost of its call. */
    default int others() {
        return 0;
    }

    /** Ends a batch that is not empty. Its frame holds until the next one is finished. */
    ByteBuffer finish();

    /** Drops the batch so far. */
    void discard();

    /** Each batch arrives as a list of strings. */
    static BatchWriter ofStrings(int maxItemSize) {
        return new ListWriter(
                (item, out) -> {
                    if (item instanceof HazelcastSerializationException e) {
                        throw Mismatch.unreadable(e);
                    }
                    if (!(item instanceof String text)) {
                        throw new Mismatch("it is no string. For other types, pass the result's class to the stage");
                    }
                    if (!out.text(text, maxItemSize)) {
                        throw ValueWriter.tooLarge(maxItemSize);
                    }
                },
                null);
    }

    /** Each batch arrives as a list of values, or if so asked and the items are records, as columns. */
    static BatchWriter ofValues(int maxItemSize, boolean columns, Conversions conversions) {
        ValueWriter values = new ValueWriter(maxItemSize, conversions);
        return columns ? new ColumnWriter(values) : new ListWriter(values::write, null);
    }

    /** As with columns, and large arrays arrive stacked. */
    static BatchWriter forNumPy(int maxItemSize, Conversions conversions) {
        ValueWriter values = new ValueWriter(maxItemSize, conversions);
        return new StackWriter(values, new ColumnWriter(values));
    }
}
