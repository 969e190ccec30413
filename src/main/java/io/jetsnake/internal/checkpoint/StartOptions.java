package io.jetsnake.internal.checkpoint;

import java.io.Serializable;
import java.util.List;

/**
 * How a job is to find its state. All but the root count only for its first execution. Jobs store it.
 *
 * @param root empty for each member's own
 * @param from the name or the location of another stream's checkpoints or of a copy; empty for the job's own
 * @param number of the checkpoint to start from; 0 for the latest
 * @param dropped see {@link Matching#of}
 */
public record StartOptions(
        String root, boolean isFresh, String from, long number, List<String> dropped, Remedies advice)
        implements Serializable {

    public boolean namesCheckpoint() {
        return !from.isEmpty() || number != 0;
    }
}
