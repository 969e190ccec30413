package io.jetsnake.internal.versions;

import io.jetsnake.internal.control.ClusterCallbacks;
import io.jetsnake.internal.runtime.Placement;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.Callbacks;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * One execution of an updatable stage on this member, as its versions see it.
 *
 * @param submitted the job's own settings
 * @param where the member's address, for messages
 * @param placements tells where a version with these settings runs
 * @param payloadOf tells what Python gets to see of an item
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
        BiFunction<StageSettings, ClusterCallbacks.Scope, Callbacks> callbacks,
        UnaryOperator<Object> payloadOf) {}
