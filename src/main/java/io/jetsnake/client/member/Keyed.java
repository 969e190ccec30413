package io.jetsnake.client.member;

import com.hazelcast.function.BiFunctionEx;
import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.aggregate.AggregateOperations;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.JoinClause;
import com.hazelcast.jet.pipeline.StreamStage;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import io.jetsnake.internal.codec.PythonKey;
import io.jetsnake.internal.wire.Envelope;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The stages that take envelopes by their keys. */
public final class Keyed {
    private Keyed() {}

    /** Adds a stateful stage. What has no key, as a sample or a source's first item, gets one fixed key. */
    public static GeneralStage<Object> stateful(GeneralStage<Object> input, PythonServiceConfig config) {
        // A program's plan keeps the order itself, and has no guarantee only if the user has said so.
        config.setKeepOrder(false).setAllowStateLoss(true);
        return input instanceof StreamStage<Object> stream
                ? stream.apply(PythonTransforms.flatMapStatefulUsingPython(new StateKey(), config, Object.class))
                : ((BatchStage<Object>) input)
                        .apply(PythonTransforms.flatMapStatefulUsingPythonBatch(new StateKey(), config, Object.class));
    }

    /** Makes one list of each left envelope and all the right ones that have its key, so that it keeps its place in the order. */
    @SuppressWarnings("unchecked")
    public static GeneralStage<Object> join(GeneralStage<Object> left, BatchStage<Object> right) {
        BatchStage<Map.Entry<String, List<Object>>> groups = right.groupingKey(new JoinKey())
                .aggregate(AggregateOperations.mapping(new JoinedSide(), AggregateOperations.toList()));
        JoinClause<String, Object, Map.Entry<String, List<Object>>, List<Object>> byKey =
                JoinClause.joinMapEntries(new JoinKey());
        return left.hashJoin(
                groups,
                byKey.projecting((FunctionEx<Object, List<Object>>) (FunctionEx<?, ?>) new JoinedSide()),
                new Matches());
    }

    private record StateKey() implements FunctionEx<Object, Object> {
        @Override
        public Object applyEx(Object item) {
            return item instanceof byte[] envelope && Envelope.kindOf(envelope) != Envelope.Kind.SAMPLE
                    ? new PythonKey(Envelope.keyOf(envelope), Envelope.keyPickleOf(envelope))
                    : "";
        }
    }

    private record JoinKey() implements FunctionEx<Object, String> {
        @Override
        public String applyEx(Object item) {
            return new String(Envelope.keyOf((byte[]) item), StandardCharsets.ISO_8859_1);
        }
    }

    private record Matches() implements BiFunctionEx<Object, List<Object>, Object> {
        @Override
        public Object applyEx(Object left, @Nullable List<Object> right) {
            return Arrays.asList(left, right == null ? List.of() : right);
        }
    }
}
