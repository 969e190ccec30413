package io.jetsnake.internal.hazelcast;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.Vertex;
import com.hazelcast.jet.impl.connector.AsyncHazelcastWriterP;
import com.hazelcast.jet.impl.connector.StreamEventJournalP;
import com.hazelcast.jet.impl.processor.ProcessorWrapper;
import com.hazelcast.jet.impl.util.WrappingProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.JournalInitialPosition;
import com.hazelcast.logging.ILogger;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A processor of ours around another. It passes on each call that it does not override. */
public abstract class Wrapper extends ProcessorWrapper {
    /** Whether this execution has started from a snapshot. */
    protected boolean isRestored;

    protected Wrapper(Processor wrapped) {
        super(wrapped);
    }

    @Override
    public boolean finishSnapshotRestore() {
        isRestored = true;
        return super.finishSnapshotRestore();
    }

    /** A job stores the function, so that is a record whose name and parts stay. */
    public static void add(Vertex vertex, FunctionEx<Processor, Processor> wrap) {
        vertex.updateMetaSupplier(supplier -> new WrappingProcessorMetaSupplier(supplier, wrap));
    }

    /** Whether it is one of Jet's sinks that make several writes to a map at a time. */
    public static boolean writesAsynchronously(Processor processor) {
        return innermost(processor) instanceof AsyncHazelcastWriterP;
    }

    public static boolean readsJournal(Processor processor) {
        return innermost(processor) instanceof StreamEventJournalP;
    }

    /** The processor within all wrappers. */
    protected final Processor innermost() {
        return innermost(this);
    }

    /** Whether the processor does anything once a snapshot has succeeded. */
    protected final boolean commits() {
        try {
            return innermost(this)
                            .getClass()
                            .getMethod("snapshotCommitFinish", boolean.class)
                            .getDeclaringClass()
                    != Processor.class;
        } catch (NoSuchMethodException | LinkageError e) {
            return true;
        }
    }

    /** This and the next two are for a wrapper of a processor that {@link #readsJournal}. */
    protected final void replaceLogger(ILogger logger) {
        Reflection.set(innermost(this), AbstractProcessor.class, "logger", logger);
    }

    /** By partition, the next event to read. */
    protected final Map<Integer, Long> journalOffsets() {
        int[] partitions = (int[]) journalField("partitionIds");
        long[] offsets = (long[]) journalField("readOffsets");
        return IntStream.range(0, partitions.length)
                .boxed()
                .collect(Collectors.toMap(i -> partitions[i], i -> offsets[i]));
    }

    protected final boolean readsJournalFromOldest() {
        return journalField("initialPos") == JournalInitialPosition.START_FROM_OLDEST;
    }

    private Object journalField(String name) {
        return Reflection.get(innermost(this), StreamEventJournalP.class, name);
    }

    private static Processor innermost(Processor processor) {
        return processor instanceof ProcessorWrapper wrapper ? innermost(wrapper.getWrapped()) : processor;
    }
}
