package io.jetsnake.internal;

/** A failure that a restart from the job's last snapshot is likely to get past. */
public final class RecoverableFailure extends Failure {
    public RecoverableFailure(String message) {
        super(message);
    }
}
