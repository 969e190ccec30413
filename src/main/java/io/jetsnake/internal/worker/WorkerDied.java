package io.jetsnake.internal.worker;

import io.jetsnake.internal.Failure;

/** A worker crashed or was killed before it was ready. Unlike an exception in the import, this may pass. */
final class WorkerDied extends Failure {
    WorkerDied(String report) {
        super(report);
    }
}
