package io.jetsnake.internal.checkpoint;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An owner in the pipeline that is to start. Jobs store it.
 *
 * @param place names the sources that feed it
 * @param needs vertices of which one has to be restored for this one's state to hold; none if it holds by itself
 * @param seed the version of its initial state, which is empty if the user has given none. Null without an initial state.
 */
public record Claimant(
        String vertex,
        Owner owner,
        String place,
        List<String> needs,
        @Nullable String seed) implements Serializable {}
