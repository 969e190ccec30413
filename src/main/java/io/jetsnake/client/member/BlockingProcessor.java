package io.jetsnake.client.member;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.core.AbstractProcessor;
import io.jetsnake.internal.jet.QueuedBytes;
import org.jspecify.annotations.Nullable;

/** A processor with a thread of its own, since it waits for files or for the cluster. */
public abstract class BlockingProcessor extends AbstractProcessor {
    private @Nullable Context context;
    private @Nullable QueuedBytes queued;

    @Override
    public final boolean isCooperative() {
        return false;
    }

    @Override
    protected final void init(Context given) throws Exception {
        context = given;
        open(given);
    }

    /** Runs once, before any input. */
    protected void open(Context given) throws Exception {}

    protected final Context context() {
        return requireNonNull(context);
    }

    /** What waits in the queues behind this processor. */
    protected final QueuedBytes queued() {
        queued = queued == null ? new QueuedBytes(getOutbox()) : queued;
        return queued;
    }
}
