package io.jetsnake.internal.stage;

import io.jetsnake.internal.environment.EnvironmentSpec;
import io.jetsnake.internal.worker.WorkerSpec;
import java.io.Serializable;

/**
 * All that members need to run a stage.
 *
 * <p>The cluster stores this with the job, so a suspended job brings it back to a later release. Do not rename it,
 * its parts or their components; a component that is added has to accept null or zero.
 */
public record StageSpec(EnvironmentSpec environment, WorkerSpec worker) implements Serializable {
    StageSpec with(EnvironmentSpec other) {
        return new StageSpec(other, worker);
    }
}
