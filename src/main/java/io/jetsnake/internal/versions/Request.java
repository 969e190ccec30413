package io.jetsnake.internal.versions;

import io.jetsnake.internal.spec.Range;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A change that somebody has asked for. One that brings new code has its settings and samples under its id.
 *
 * @param share of the items, for a canary
 * @param workers null for no change
 */
public record Request(
        String id, Kind kind, double share, @Nullable Range workers) {
    /** The names are stored. */
    public enum Kind {
        UPDATE,
        CANARY,
        SHADOW,
        PROMOTE,
        ROLLBACK,
        RESIZE;

        boolean bringsCode() {
            return this == UPDATE || isTrial();
        }

        boolean isTrial() {
            return this == CANARY || this == SHADOW;
        }
    }

    public static Request of(Kind kind, double share, @Nullable Range workers) {
        return new Request(UUID.randomUUID().toString(), kind, share, workers);
    }
}
