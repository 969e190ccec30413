package io.jetsnake;

import io.jetsnake.internal.jet.CheckpointedJobs;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One of a stream's checkpoints.
 *
 * @param location the stream's folder, as the members see it
 * @param number as {@code jetsnake checkpoints} shows it
 */
public record Checkpoint(String location, long number, Instant time) {
    static Optional<Checkpoint> of(CheckpointedJobs.@Nullable Taken taken) {
        return Optional.ofNullable(taken).map(own -> new Checkpoint(own.location(), own.number(), own.time()));
    }
}
