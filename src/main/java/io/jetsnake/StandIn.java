package io.jetsnake;

import com.hazelcast.function.BiFunctionEx;
import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.Traverser;
import com.hazelcast.jet.Traversers;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.service.Responder;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.io.Serializable;
import java.lang.invoke.MethodType;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A user's Java function in a handler's place, held to the same rules for results and failures. */
final class StandIn implements Serializable {
    private static final long serialVersionUID = 1L;

    private final BiFunctionEx<Object, Map.Entry<Object, Object>, ?> function;
    private final FunctionEx<Object, ?> inputFn;
    private final Class<?> resultType;
    private final boolean flat;
    private final boolean keepsFailures;
    private final @Nullable String version;

    StandIn(StageSettings settings) {
        if (settings.has(Setting.STATEFUL_STAND_IN) && !settings.isKeyed()) {
            throw new InvalidPythonServiceConfigException("setStatefulStandIn is for stateful stages. Call setStandIn");
        }
        FunctionEx<Object, ?> stateless = settings.find(Setting.STAND_IN).orElse(FunctionEx.identity());
        function = settings.find(Setting.STATEFUL_STAND_IN).orElse((item, state) -> stateless.apply(item));
        inputFn = settings.find(Setting.INPUT_FN).orElse(FunctionEx.identity());
        resultType =
                MethodType.methodType(settings.get(Setting.RESULT_TYPE)).wrap().returnType();
        flat = settings.isFlat();
        keepsFailures = settings.keepsFailures();
        version = settings.find(Setting.VERSION).orElse(null);
    }

    /** The outputs of a stateless stage. */
    <R> Traverser<R> outputs(Object item) {
        return outputs(new AtomicReference<>(), "", item);
    }

    /** An item that fails leaves its key's value as it was. */
    @SuppressWarnings("unchecked")
    <R> Traverser<R> outputs(AtomicReference<Object> value, Object key, Object item) {
        Map.Entry<Object, Object> state = new AbstractMap.SimpleEntry<>(key, value.get());
        Object input = inputFn.apply(item);
        Stream<?> outputs;
        try {
            outputs = results(input, state).stream()
                    .map(result -> keepsFailures ? new PythonResult<>(item, result, null, version) : result);
            value.set(state.getValue());
        } catch (Exception e) {
            if (!keepsFailures) {
                throw e;
            }
            outputs = Stream.of(new PythonResult<>(item, null, PythonError.of(failureOf(e)), version));
        }
        return (Traverser<R>) Traversers.traverseStream(outputs);
    }

    /** It answers on the caller's thread. */
    Responder asService() {
        AtomicBoolean closed = new AtomicBoolean();
        return new Responder() {
            @Override
            public CompletableFuture<Object> call(Object item, boolean hasCallbacks) {
                if (closed.get()) {
                    return CompletableFuture.failedFuture(
                            new RejectedExecutionException("The Python service is closed"));
                }
                try {
                    return CompletableFuture.completedFuture(
                            results(inputFn.apply(item), Map.entry("", "")).get(0));
                } catch (Exception e) {
                    return CompletableFuture.failedFuture(
                            new PythonCallException("The stand-in", PythonError.of(failureOf(e))));
                }
            }

            @Override
            public CompletableFuture<Object> callWithin(Object item, long nanos, Supplier<Exception> late) {
                return call(item, true);
            }

            @Override
            public Map<String, Long> metrics() {
                return Map.of();
            }

            @Override
            public void close(boolean patient) {
                closed.set(true);
            }
        };
    }

    private List<Object> results(Object input, Map.Entry<Object, Object> state) {
        Object returned = function.apply(input, state);
        List<Object> results = new ArrayList<>();
        for (Object result : flat ? checked(returned, Iterable.class) : Collections.singleton(returned)) {
            results.add(checked(result, resultType));
        }
        return results;
    }

    private static <T> T checked(@Nullable Object value, Class<T> type) {
        if (!type.isInstance(value)) {
            throw new InvalidResult("the stand-in returned "
                    + (value == null
                            ? "null"
                            : "an instance of " + value.getClass().getSimpleName()) + ", which is no "
                    + type.getSimpleName());
        }
        return type.cast(value);
    }

    private static ItemFailure failureOf(Exception error) {
        return error instanceof InvalidResult
                ? ItemFailure.of(ItemFailure.Kind.INVALID_VALUE, String.valueOf(error.getMessage()))
                : new ItemFailure(
                        ItemFailure.Kind.EXCEPTION,
                        error.getClass().getSimpleName(),
                        Objects.toString(error.getMessage(), ""),
                        error.toString());
    }

    private static final class InvalidResult extends IllegalStateException {
        InvalidResult(String message) {
            super(message);
        }
    }
}
