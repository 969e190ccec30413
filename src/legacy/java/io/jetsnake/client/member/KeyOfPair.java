package io.jetsnake.client.member;

import java.io.Serial;
import java.io.Serializable;

/** The name that release 0.1.0 stored for {@link RoutingKey}. */
record KeyOfPair() implements Serializable {
    @Serial
    private Object readResolve() {
        return new RoutingKey();
    }
}
