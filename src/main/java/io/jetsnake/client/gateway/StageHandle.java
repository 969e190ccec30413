package io.jetsnake.client.gateway;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import io.jetsnake.RunningStage;
import io.jetsnake.client.Updates;
import io.jetsnake.client.plan.PlanDocument;
import io.jetsnake.internal.jet.Remotes;
import io.jetsnake.internal.versions.Remote;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One updatable stage, for {@code updates.py}. A change returns once it is in the cluster, and Python then polls its future. */
public final class StageHandle {
    private final RunningStage stage;
    private final Remote remote;

    StageHandle(HazelcastInstance hazelcast, Job job, @Nullable String name) {
        this.stage = Updates.stageOf(hazelcast, job, name, "stage=");
        this.remote = Remotes.of(hazelcast, job, stage.name());
    }

    public RunningStage stage() {
        return stage;
    }

    public boolean runsSteps() {
        return remote.runsSteps();
    }

    public CompletableFuture<String> ship(byte[] document, @Nullable Double share, boolean shadow) {
        PlanDocument.Change change = PlanDocument.change(document);
        return Updates.ship(stage, change.config(), share, shadow, change.samples());
    }

    /** As JSON. */
    public String versions() throws IOException {
        return new ObjectMapper()
                .writeValueAsString(
                        stage.versions().stream().map(Updates::asJson).toList());
    }
}
