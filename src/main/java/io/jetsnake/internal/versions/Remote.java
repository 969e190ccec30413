package io.jetsnake.internal.versions;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.Threads;
import io.jetsnake.internal.runtime.Uploads;
import io.jetsnake.internal.spec.Revisions;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A caller's side of one updatable stage, on a member or a client. Any thread may use it. */
public final class Remote {
    /** The state of the job, as far as it matters here. */
    public enum Phase {
        STARTING,
        RUNNING,
        SUSPENDED,
        ENDED
    }

    private static final Duration POLL_INTERVAL = Duration.ofMillis(50);
    /** After this, the files of a caller that died while it uploaded them are removed. */
    private static final Duration MAX_UPLOAD_TIME = Duration.ofHours(1);

    private final String stage;
    private final Supplier<List<String>> stages;
    private final Supplier<Phase> phase;
    private final VersionStore store;

    public Remote(
            String stage,
            Supplier<ConcurrentMap<String, Object>> metadata,
            Supplier<Phase> phase,
            Supplier<List<String>> stages) {
        this.stage = stage;
        this.stages = stages;
        this.phase = phase;
        this.store = new VersionStore(metadata, stage);
    }

    public List<VersionStatus> versions() {
        return VersionStatus.of(rolloutState(), store);
    }

    /** Whether the stage is one of a Python program. */
    public boolean runsSteps() {
        return store.settings(rolloutState().current.revision()).runsSteps();
    }

    /**
     * Returns once the request has its place in the cluster's queue, from where it goes on without this caller. The future
     * gets the version's name, or a {@link Failure}. Cancelling it withdraws a request that is not committed yet.
     *
     * @param given for a request that brings code
     */
    public CompletableFuture<String> submit(
            Request request, StageSettings given, List<?> samples, UnaryOperator<RuntimeException> explain)
            throws IOException {
        RolloutState before = rolloutState();
        if (before.isStateful && (request.kind().isTrial() || request.workers() != null)) {
            throw new Failure(
                    request.kind().isTrial()
                            ? "a stateful stage takes neither a canary nor a shadow, since two versions cannot share a key's state"
                            : "a stateful stage has a process for each unit of its local parallelism, and cannot be resized");
        }

        long abandoned = System.currentTimeMillis() + MAX_UPLOAD_TIME.toMillis();
        store.change(state -> state.staged.put(request.id(), abandoned));
        try {
            if (request.kind().bringsCode()) {
                upload(request.id(), before, given, samples);
            }
            store.change(state -> {
                if (state.staged.containsKey(request.id())) {
                    given.find(Setting.VERSION).ifPresent(name -> state.names.put(request.id(), name));
                }
                state.enqueue(request);
            });
            decideIfSuspended();
        } catch (IOException | RuntimeException e) {
            store.change(state -> state.withdraw(request.id()));
            throw e;
        }
        CompletableFuture<String> outcome = new CompletableFuture<>();
        Threads.start("update", () -> {
            try {
                watch(request.id(), outcome);
            } catch (RuntimeException e) {
                outcome.completeExceptionally(explain.apply(e));
            }
        });
        return outcome;
    }

    /** What it inherits is known only when its turn comes, so the members merge it. */
    private void upload(String revision, RolloutState before, StageSettings given, List<?> samples) throws IOException {
        StageSettings merged = Revisions.merge(store.settings(before.current.revision()), given, List.of());
        StageSettings limited = given.with(Setting.MAX_UPLOAD_SIZE, merged.get(Setting.MAX_UPLOAD_SIZE));
        List<String> inProject = before.revisions().stream()
                .flatMap(store::fileNames)
                .filter(name -> Revisions.isInProject(name, given))
                .toList();
        store.putSamples(revision, samples);
        StageSettings packed = Uploads.pack(limited, store.packerFor(revision));
        store.putChange(
                revision,
                given.has(Setting.MAX_UPLOAD_SIZE) ? packed : packed.without(Setting.MAX_UPLOAD_SIZE),
                inProject);
    }

    private void watch(String id, CompletableFuture<String> future) {
        while (!future.isDone()) {
            RolloutState state = store.rolloutState();
            RolloutState.Outcome outcome = state == null ? null : state.outcomeOf(id);
            if (outcome != null) {
                if (!outcome.succeeded()) {
                    throw new Failure(outcome.text());
                }
                future.complete(outcome.text());
            } else if (state == null || phase.get() == Phase.ENDED) {
                throw new Failure("the job has ended");
            } else if (!state.isPending(id)) {
                throw new Failure("the cluster no longer knows the request. See which version runs, and send it again");
            }
            decideIfSuspended();
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
        if (future.isCancelled()) {
            store.change(state -> state.withdraw(id));
        }
    }

    /** The rollout state is read before the job's status, so a job that is resumed between the two has its members decide. */
    private void decideIfSuspended() {
        for (RolloutState seen;
                (seen = store.rolloutState()) != null && seen.target != null && phase.get() == Phase.SUSPENDED; ) {
            long execution = seen.execution;
            Request first = seen.requests.get(0);
            String obstacle = first.kind().bringsCode() && !seen.committed ? prepare(first.id(), seen) : null;
            RolloutState decided = store.change(state -> state.decideAtOnce(execution, first.id(), obstacle));
            if (!decided.current.revision().equals(seen.current.revision())) {
                store.markUnsaved();
            }
        }
    }

    /** Does what the members would: gives the revision its settings and its name. Returns why it cannot, or null. */
    private @Nullable String prepare(String revision, RolloutState seen) {
        try {
            store.settle(revision, seen.current.revision());
        } catch (Failure | IllegalArgumentException e) {
            return Failure.describe(e);
        }
        String name = store.hashOf(revision);
        store.change(state -> state.names.putIfAbsent(revision, name));
        return null;
    }

    /** Waits while the job starts for the first time. An interrupt ends that. */
    private RolloutState rolloutState() {
        while (true) {
            Phase now = phase.get();
            RolloutState state = now == Phase.ENDED ? null : store.rolloutState();
            if (state != null) {
                return state;
            }
            if (now == Phase.ENDED) {
                throw new Failure("the job has ended");
            }
            if (now != Phase.STARTING) {
                List<String> others = stages.get();
                if (others.contains(stage)) {
                    throw new Failure(
                            "the job last ran on Jetsnake 0.1.0. Change it with that release, or resume it on this one first");
                }
                throw new Failure("the job has no updatable stage called '" + stage + "'. "
                        + (others.isEmpty() ? "A stage opts in with setUpdatable" : "It has " + others));
            }
            Deadline.isDoneWithin(new CompletableFuture<>(), POLL_INTERVAL);
        }
    }
}
