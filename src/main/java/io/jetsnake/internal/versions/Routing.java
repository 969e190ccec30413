package io.jetsnake.internal.versions;

import org.jspecify.annotations.Nullable;

/**
 * Which of this member's generations get items. All of them are ready.
 *
 * @param fallback takes the current one's items if that fails on probation
 * @param trial a canary or a shadow
 * @param share of the items, for a canary
 */
@SuppressWarnings("ReferenceEquality")
record Routing(
        Generation current,
        @Nullable Generation fallback,
        @Nullable Generation trial,
        double share) {
    /** It follows a failure at once, before the cluster has heard of that. */
    Generation serving() {
        return fallback != null && current.hasFailed() ? fallback : current;
    }

    @Nullable
    Generation canary() {
        return trial == null || trial.hasFailed() || trial.release.isShadow() ? null : trial;
    }

    @Nullable
    Shadow shadow() {
        return trial == null || trial.hasFailed() ? null : trial.shadow();
    }

    boolean has(Generation generation) {
        return generation == current || generation == fallback || generation == trial;
    }
}
