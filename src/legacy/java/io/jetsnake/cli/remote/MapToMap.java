package io.jetsnake.cli.remote;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.function.PredicateEx;
import io.jetsnake.PythonResult;
import java.lang.invoke.SerializedLambda;
import java.util.Map;
import java.util.Objects;

/**
 * Format 1: the lambdas of a job that {@code run --detach} has left on a cluster which takes no uploads. Anywhere else,
 * such a job brings the old classes along, as every job of a Python program does.
 */
final class MapToMap {
    private MapToMap() {}

    /** Java's serialization calls this on the class that made the lambda. */
    @SuppressWarnings("unused")
    private static Object $deserializeLambda$(SerializedLambda stored) {
        return switch (stored.getImplMethodName()) {
            case "lambda$pipeline$64c002c1$1" -> new HasFailed(false);
            case "isFailure" -> new HasFailed(true);
            case "getValue" -> Part.INPUT_VALUE;
            case "lambda$pipeline$812c734a$1", "lambda$pipeline$812c734a$2" -> Part.KEY;
            case "value" -> Part.RESULT;
            case "lambda$pipeline$812c734a$3" -> Part.ERROR;
            default -> throw new IllegalArgumentException("release 0.1.0 had no " + stored.getImplMethodName());
        };
    }

    private record HasFailed(boolean wanted) implements PredicateEx<PythonResult<?, ?>> {
        @Override
        public boolean testEx(PythonResult<?, ?> result) {
            return result.isFailure() == wanted;
        }
    }

    private enum Part implements FunctionEx<Object, Object> {
        INPUT_VALUE,
        KEY,
        RESULT,
        ERROR;

        @Override
        public Object applyEx(Object item) {
            return switch (this) {
                case INPUT_VALUE -> ((Map.Entry<?, ?>) item).getValue();
                case KEY -> ((Map.Entry<?, ?>) ((PythonResult<?, ?>) item).input()).getKey();
                case RESULT -> Objects.requireNonNull(((PythonResult<?, ?>) item).value());
                case ERROR ->
                    Objects.requireNonNull(((PythonResult<?, ?>) item).error()).details();
            };
        }
    }
}
