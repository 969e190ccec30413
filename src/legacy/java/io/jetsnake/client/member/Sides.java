package io.jetsnake.client.member;

import java.io.Serial;
import java.io.Serializable;

/** The names that release 0.1.0 stored for {@link SideOutputs}. */
interface Sides {
    record IsMain() implements Serializable {
        @Serial
        private Object readResolve() {
            return new SideOutputs.IsMain();
        }
    }

    record Factory(long side) implements Serializable {
        @Serial
        private Object readResolve() {
            return new SideOutputs.Factory(side);
        }
    }
}
