package io.jetsnake.internal.stage;

import com.hazelcast.function.FunctionEx;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.environment.EnvironmentSpec;
import io.jetsnake.internal.worker.WorkerSpec;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that members need to run a stage.
 *
 * <p>The cluster stores this with the job, so a suspended job brings it back to a later release. Do not rename it,
 * its parts or their components; a component that is added has to accept null or zero.
 *
 * @param parameters pickled
 * @param lookupMaps the type of each map's keys
 * @param pluginId the same for all stages of a job that share a plugin; null if there is none
 * @param inputFn picks what Python gets of an item; null for all of it
 * @param wrapper for a stage that emits its failures
 * @param sourceIdleTimeout after which a source takes a partition for idle; zero for never, null for Jet's default
 */
public record StageSpec(
        EnvironmentSpec environment,
        WorkerSpec worker,
        String user,
        Map<String, byte[]> parameters,
        Map<String, Class<?>> lookupMaps,
        @Nullable String pluginId,
        @Nullable ResultWrapper wrapper,
        @Nullable FunctionEx<Object, ?> inputFn,
        @Nullable Duration sourceIdleTimeout)
        implements Serializable {

    /** Makes the public result type, which this layer does not know. */
    public interface ResultWrapper extends Serializable {
        Object success(Object input, Object value);

        Object failure(Object input, ItemFailure failure);
    }

    public StageSpec {
        parameters = Map.copyOf(parameters);
        lookupMaps = Map.copyOf(lookupMaps);
    }

    StageSpec with(EnvironmentSpec other) {
        return new StageSpec(
                other, worker, user, parameters, lookupMaps, pluginId, wrapper, inputFn, sourceIdleTimeout);
    }
}
