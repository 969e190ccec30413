package io.jetsnake.internal.worker;

import io.jetsnake.internal.codec.Pickles;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The call-back by which workers settle on one value for each topic, such as the types of a table's columns. */
public final class SchemaNegotiation {

    private SchemaNegotiation() {}

    /** The store returns a topic's earlier proposal if it has one, and otherwise keeps this. Null proposes nothing. */
    public static byte[] answer(byte[] pickledProposals, BiFunction<Object, @Nullable Object, @Nullable Object> store) {
        Map<Object, @Nullable Object> agreed = new HashMap<>();
        Pickles.dict(pickledProposals).forEach((topic, proposal) -> {
            Object earlier = store.apply(topic, proposal);
            agreed.put(topic, earlier == null ? proposal : earlier);
        });
        return CallbackServer.success(agreed);
    }
}
