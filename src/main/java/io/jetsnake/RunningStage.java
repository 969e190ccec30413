package io.jetsnake;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Job;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import io.jetsnake.internal.Arguments;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.jet.Remotes;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.versions.Remote;
import io.jetsnake.internal.versions.Request;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Replaces the code, dependencies and files of a Python stage while its job runs, from a member or a client. The stage has to
 * be {@linkplain PythonServiceConfig#setUpdatable updatable}.
 *
 * <pre>{@code
 * RunningStage score = RunningStage.of(hazelcast, job, "score");
 * score.canary(new PythonServiceConfig().addFile("model.onnx", "models/v8.onnx").setVersion("v8"), 0.1).join();
 * // Look at score.versions(), and then:
 * score.promote().join();
 * }</pre>
 *
 * <p>Choose {@link #shadow} to compare a new version's results without using them, {@link #canary} to give it a share of the
 * real items, and {@link #update} to switch all of them. A stateful stage has no shadow or canary, since a key has one state.
 * Give samples if the stream has pauses, or a version may take over without having run an item.
 *
 * <p>A config says what changes: a setting that it leaves unset keeps the running version's value. Java code, look-up maps,
 * the result type and the settings of state stay as they were submitted.
 *
 * <p>Each change returns once its files are in the cluster and it has its place in the stage's queue. From there it goes on
 * even if the caller dies. Its future gets the name of the version, or fails with a {@link JetException} while the stage
 * goes on as before. Cancelling the future withdraws a change that has not taken over yet. Any thread may use this class.
 *
 * <p>A suspended job takes any change but a canary or a shadow at once, and goes on with it when it is resumed. That is when
 * the samples are run.
 */
public final class RunningStage {
    private final String name;
    private final Remote remote;

    private RunningStage(HazelcastInstance hazelcast, Job job, String name) {
        this.name = requireNonNull(name, "stageName must not be null");
        this.remote = Remotes.of(
                requireNonNull(hazelcast, "hazelcast must not be null"),
                requireNonNull(job, "job must not be null"),
                name);
    }

    /** The name is the one from {@code setName}. If the job has no such updatable stage, every change fails and says so. */
    public static RunningStage of(HazelcastInstance hazelcast, Job job, String stageName) {
        return new RunningStage(hazelcast, job, stageName);
    }

    /** The job's updatable stages. There are none before it has started, or after it has ended. */
    public static List<RunningStage> allOf(HazelcastInstance hazelcast, Job job) {
        return Remotes.namesIn(hazelcast, job).stream()
                .map(name -> of(hazelcast, job, name))
                .toList();
    }

    public String name() {
        return name;
    }

    /**
     * Sets new workers up beside the old ones, and has them take over once all members are ready. It ends a canary or a
     * shadow. In a stateful stage they first have to load all keys' state.
     */
    public CompletableFuture<String> update(PythonServiceConfig cfg) {
        return update(cfg, List.of());
    }

    /**
     * Like {@link #update(PythonServiceConfig)}, but the new workers first have to succeed on these inputs of the stage, which
     * Hazelcast must be able to serialize. Their results go nowhere.
     */
    public CompletableFuture<String> update(PythonServiceConfig cfg, List<?> samples) {
        return submit(Request.Kind.UPDATE, 0, cfg, samples);
    }

    /**
     * Gives a new version of a stateless stage this share of the items, until {@link #promote} or {@link #rollback}. If the
     * stage is partitioned by a key, or its items are map entries, all items of a key go to one version. A canary that fails
     * is withdrawn, and its items go to the current version.
     *
     * @param share more than 0, and at most 1
     */
    public CompletableFuture<String> canary(PythonServiceConfig cfg, double share) {
        return canary(cfg, share, List.of());
    }

    /** Like {@link #canary(PythonServiceConfig, double)}, with samples as in {@link #update(PythonServiceConfig, List)}. */
    public CompletableFuture<String> canary(PythonServiceConfig cfg, double share, List<?> samples) {
        Arguments.require(share > 0 && share <= 1, "share must be more than 0 and at most 1, but is " + share);
        return submit(Request.Kind.CANARY, share, cfg, samples);
    }

    /**
     * Runs a new version of a stateless stage on copies of the items, until {@link #promote} or {@link #rollback}. Its results
     * are only compared with the job's, and it skips the items that it is too slow for.
     */
    public CompletableFuture<String> shadow(PythonServiceConfig cfg) {
        return shadow(cfg, List.of());
    }

    /** Like {@link #shadow(PythonServiceConfig)}, with samples as in {@link #update(PythonServiceConfig, List)}. */
    public CompletableFuture<String> shadow(PythonServiceConfig cfg, List<?> samples) {
        return submit(Request.Kind.SHADOW, 0, cfg, samples);
    }

    /** Makes the canary or the shadow the current version. */
    public CompletableFuture<String> promote() {
        return submit(Request.Kind.PROMOTE, 0, new PythonServiceConfig(), List.of());
    }

    /**
     * Removes the canary or the shadow, also one that was withdrawn. If there is none, returns to the previous version, once.
     */
    public CompletableFuture<String> rollback() {
        return submit(Request.Kind.ROLLBACK, 0, new PythonServiceConfig(), List.of());
    }

    /** Gives a stateless stage a pool of this size on each member, as {@link PythonServiceConfig#setWorkers} does. */
    public CompletableFuture<String> setWorkers(int min, int max) {
        return submit(Request.Kind.RESIZE, 0, new PythonServiceConfig().setWorkers(min, max), List.of());
    }

    /**
     * The current version first, and then any others.
     *
     * @throws JetException if the job has ended, or has no such updatable stage
     */
    public List<StageVersion> versions() {
        try {
            return remote.versions().stream().map(StageVersion::of).toList();
        } catch (Failure e) {
            throw explained(e);
        }
    }

    private CompletableFuture<String> submit(
            Request.Kind kind, double share, PythonServiceConfig cfg, List<?> samples) {
        StageSettings given = requireNonNull(cfg, "cfg must not be null").settings();
        if (given.hasStandIn()) {
            throw new InvalidPythonServiceConfigException("A stand-in cannot replace the code of a running stage");
        }
        try {
            return remote.submit(
                    Request.of(kind, share, given.find(Setting.WORKERS).orElse(null)),
                    given,
                    List.copyOf(samples),
                    this::explained);
        } catch (IOException | Failure | HazelcastSerializationException e) {
            return CompletableFuture.failedFuture(explained(e));
        }
    }

    private RuntimeException explained(Exception error) {
        return error instanceof Failure
                        || error instanceof IOException
                        || error instanceof HazelcastSerializationException
                ? new JetException("Python stage '" + name + "': " + Failure.describe(error))
                : (RuntimeException) error;
    }
}
