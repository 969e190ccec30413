package io.jetsnake.internal.worker;

import io.jetsnake.internal.Deadline;
import java.util.Optional;

/** Where a slot's workers start, once set-up has succeeded. All methods but the first may wait. */
public interface WorkerHosts {
    WorkerHost first();

    /** For a later worker. If the files that it needs were removed meanwhile, they are set up again. */
    WorkerHost forReplacement(Deadline deadline);

    /** Another host, if files that this one has lost may be why a worker could not start there. */
    Optional<WorkerHost> insteadOf(WorkerHost failed, Deadline deadline);

    /** Throws if a worker that has just started may have read other files than the first ones did. */
    void checkSameFiles();
}
