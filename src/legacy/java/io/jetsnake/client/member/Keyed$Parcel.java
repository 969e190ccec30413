package io.jetsnake.client.member;

import com.hazelcast.function.FunctionEx;
import java.io.Serial;
import java.io.Serializable;

/** The input function that release 0.1.0 stored for a stateful step. A worker now gets the whole envelope. */
record Keyed$Parcel() implements Serializable {
    @Serial
    private Object readResolve() {
        return FunctionEx.identity();
    }
}
