package io.jetsnake.client.member;

import com.hazelcast.function.FunctionEx;
import java.util.List;

/** For items that are lists of a key and something else. */
public record KeyOfPair() implements FunctionEx<Object, Object> {
    @Override
    public Object applyEx(Object pair) {
        return ((List<?>) pair).get(0);
    }
}
