package io.jetsnake.client.plan;

import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.ProcessingGuarantee;
import io.jetsnake.internal.checkpoint.CheckpointPaths;
import io.jetsnake.internal.checkpoint.Remedies;
import io.jetsnake.internal.checkpoint.StartOptions;
import java.util.List;
import java.util.Objects;

/** How a job that stays is to start. */
public record Launch(
        String name, ProcessingGuarantee guarantee, long snapshotMillis, boolean replaces, StartOptions options) {

    public static Launch fromCommandLine(String name, boolean isFresh, boolean replaces) {
        String root = Objects.requireNonNullElse(CheckpointPaths.fromEnvironment(), "");
        return new Launch(
                name,
                ProcessingGuarantee.EXACTLY_ONCE,
                new JobConfig().getSnapshotIntervalMillis(),
                replaces,
                new StartOptions(root, isFresh, "", 0, List.of(), Remedies.COMMAND_LINE));
    }
}
