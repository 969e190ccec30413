package io.jetsnake.client.records;

import java.io.IOException;

/** The output's format cannot hold one result. Nothing of it has been written. */
public final class UnwritableResult extends IOException {
    UnwritableResult(String problem) {
        super(problem);
    }
}
