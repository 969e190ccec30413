package io.jetsnake.internal.versions;

import io.jetsnake.internal.control.ClusterCallbacks;
import io.jetsnake.internal.runtime.Backlog;
import io.jetsnake.internal.runtime.Placement;
import io.jetsnake.internal.runtime.Workers;
import io.jetsnake.internal.spec.StageSettings;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One execution of an updatable stage on this member, as its versions see it.
 *
 * @param submitted the job's own settings
 * @param where the member's address, for messages
 * @param placements tells where a version with these settings runs
 * @param payloadOf tells what Python gets to see of an item
 * @param keyOf gives an item's key, or null if it has none
 * @param clock counts nanoseconds
 */
public record Host(
        StageSettings submitted,
        String stage,
        String where,
        long execution,
        int member,
        int members,
        int processors,
        Function<StageSettings, Placement> placements,
        Starter starter,
        UnaryOperator<Object> payloadOf,
        Function<Object, byte @Nullable []> keyOf,
        LongSupplier clock) {

    /** Starts one version's workers, and returns at once. */
    public interface Starter {
        /** Only a shadow has a backlog. The processors feed the workers of other versions. */
        Workers start(
                StageSettings settings,
                Placement placement,
                ClusterCallbacks.Scope scope,
                UnaryOperator<Object> payloadOf,
                @Nullable Backlog backlog);
    }

    long nanos() {
        return clock.getAsLong();
    }
}
