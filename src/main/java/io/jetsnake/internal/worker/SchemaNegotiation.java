package io.jetsnake.internal.worker;

import io.jetsnake.internal.codec.Pickles;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The call-back by which workers settle on one value for each topic, such as the types of a table's columns. */
public final class SchemaNegotiation {
    /** Where the first proposals are kept. */
    public interface Store {
        /** Returns the earlier proposal, if there is one, and otherwise keeps this. Null proposes nothing. */
        @Nullable
        Object propose(Object topic, @Nullable Object proposal);
    }

    private SchemaNegotiation() {}

    public static byte[] answer(byte[] pickledProposals, Store store) {
        Map<Object, @Nullable Object> agreed = new HashMap<>();
        Pickles.dict(pickledProposals).forEach((topic, proposal) -> {
            Object earlier = store.propose(topic, proposal);
            agreed.put(topic, earlier == null ? proposal : earlier);
        });
        return CallbackServer.success(agreed);
    }
}
