package io.jetsnake.internal.versions;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstanceNotActiveException;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.Threads;
import io.jetsnake.internal.runtime.Placement;
import io.jetsnake.internal.runtime.WorkerGroup;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.state.EntryProtocol;
import io.jetsnake.internal.worker.WorkerChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one member's generations of an updatable stage as the {@link RolloutState} wants them, and casts that member's votes. It
 * has a thread of its own, so processors only ever read its {@link Routing}.
 */
@SuppressWarnings("ReferenceEquality")
public final class Rollout implements WorkerGroup, VersionRouter.Owner {
    private static final Duration IDLE_INTERVAL = Duration.ofMillis(200);
    private static final Duration BUSY_INTERVAL = Duration.ofMillis(20);
    private static final long REPORT_NANOS = 500_000_000;
    /**
     * A probation ends with the first good result. That of a version which is not untried also ends after the shorter time if no
     * item has come, or after the longer if only dead letters have.
     */
    private static final long QUIET_PROBATION_NANOS = 1_000_000_000;

    private static final long MAX_PROBATION_NANOS = 10_000_000_000L;
    /** How long a canary that was taken out may take to answer, before its items go to the current version. */
    private static final long GRACE_NANOS = 5_000_000_000L;
    /** Every step of a tear-down has its own bound; this one is for a disk or a cluster that does not answer. */
    private static final Duration MAX_TEAR_DOWN = Duration.ofHours(1);

    private final Host host;
    private final VersionStore store;
    private final Placement placement;
    private final VersionMetrics metrics = new VersionMetrics();
    private final List<VersionRouter> routers;
    private final AtomicInteger vacated = new AtomicInteger();
    /** By the ids of their releases. One that was resized in place has two. */
    private final Map<String, Generation> generations = new HashMap<>();
    /** With the time at which each was retired. */
    private final Map<Generation, Long> retiring = new HashMap<>();

    private final Semaphore news = new Semaphore(0);
    private final CompletableFuture<Void> started = new CompletableFuture<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();
    private volatile @Nullable Routing routing;
    private volatile @Nullable String fault;
    private volatile boolean emptied;
    private volatile boolean closing;

    private boolean joined;
    private long routedSince;
    private long reported;
    private byte[] lastReport = new byte[0];
    private List<Set<String>> swept = List.of();
    private boolean warned;

    /** Returns at once; set-up goes on in the background. */
    public Rollout(Host host, VersionStore store) {
        this.host = host;
        this.store = store;
        this.placement = host.placements().apply(host.submitted());
        this.routers = IntStream.range(0, host.processors())
                .mapToObj(index -> new VersionRouter(this, index, host.keyOf()))
                .toList();
        this.reported = host.nanos();
        startThread(this::run);
    }

    @Override
    public boolean awaitStart(Duration patience) {
        return Deadline.hasSucceededWithin(started, patience);
    }

    @Override
    public WorkerChannel channel(int processor, @Nullable EntryProtocol state) {
        return routers.get(processor).with(state);
    }

    /** One processor reports for all, by the versions' names. */
    @Override
    public void report(int processor, BiConsumer<Map<String, String>, Map<String, Long>> sink) {
        if (processor == 0) {
            metrics.byName().forEach((version, values) -> sink.accept(Map.of("version", version), values));
        }
    }

    @Override
    public void close(boolean succeeded) {
        closing = true;
        news.release();
        Deadline.isDoneWithin(stopped, MAX_TEAR_DOWN);
    }

    @Override
    public Routing routing() {
        String report = fault;
        if (report != null) {
            throw new Failure(report);
        }
        return requireNonNull(routing);
    }

    @Override
    public boolean vacate() {
        boolean isLast = vacated.incrementAndGet() == routers.size();
        news.release();
        return isLast;
    }

    @Override
    public boolean isEmptied() {
        return emptied;
    }

    private boolean isVacated() {
        return vacated.get() == routers.size();
    }

    private void run() {
        try {
            while (!closing) {
                boolean busy = follow();
                news.tryAcquire((busy ? BUSY_INTERVAL : IDLE_INTERVAL).toMillis(), TimeUnit.MILLISECONDS);
            }
        } catch (Throwable e) {
            fail(Failure.describe(e));
        } finally {
            List<Generation> all = Stream.concat(generations.values().stream(), retiring.keySet().stream())
                    .toList();
            all.forEach(generation -> generation.retire(true));
            all.forEach(generation -> Deadline.isDoneWithin(generation.ended(), MAX_TEAR_DOWN));
            started.completeExceptionally(new Failure("the start was cancelled"));
            stopped.complete(null);
        }
    }

    /** Returns whether a change is under way. The job goes on as it is while the cluster does not answer. */
    private boolean follow() {
        try {
            RolloutState state = joined ? store.rolloutState() : join();
            warned = false;
            if (state == null || state.execution != host.execution()) {
                return false;
            }
            if (!isVacated()) {
                state.wanted().forEach(release -> provide(release, state));
                route(state);
            }
            retireOthers(state);
            reportFaults(state);
            vote(state);
            tidy(state);
            return (state.target != null && !state.isAnnounced()) || !started.isDone() || !retiring.isEmpty();
        } catch (HazelcastException | HazelcastInstanceNotActiveException e) {
            if (!warned && !closing) {
                placement.logs().warning("Cannot read the stage's versions, and will try again: " + e);
            }
            warned = true;
            return false;
        }
    }

    private RolloutState join() {
        StageSettings settings = host.submitted();
        RolloutState first = new RolloutState(
                host.stage(),
                settings.isKeyed(),
                new Release(
                        Release.SUBMITTED,
                        Release.SUBMITTED,
                        settings.find(Setting.WORKERS).orElse(null),
                        false));
        settings.find(Setting.VERSION).ifPresent(name -> first.names.put(Release.SUBMITTED, name));
        store.create(first, settings);
        RolloutState state = store.change(found -> found.begin(host.execution(), host.members()));
        joined = true;
        return state;
    }

    private void provide(Release release, RolloutState state) {
        Routing now = routing;
        boolean isCurrent = release.id().equals(state.current.id());
        if (generations.containsKey(release.id()) || (now == null && !isCurrent && !isCanary(release, state))) {
            return;
        }
        Request.Kind kind = Release.hasId(state.target, release.id())
                ? state.requests.get(0).kind()
                : null;
        if (now != null
                && kind == Request.Kind.RESIZE
                && now.current().workers().canResize(requireNonNull(release.workers()))) {
            generations.put(release.id(), now.current());
            return;
        }
        if (kind != null && kind.bringsCode() && !state.committed && !settle(release, state)) {
            return;
        }
        Generation generation = new Generation(release, isCurrent, host, store, metrics, (made, preflight) -> {
            // A version that came while the job was suspended still has its samples at the start.
            if (now == null ? isCurrent : kind != null && kind.bringsCode()) {
                List<?> samples = store.samples(release.revision());
                preflight.runSamples(samples);
                if (!samples.isEmpty()) {
                    made.vouchFor();
                }
            } else if (kind == Request.Kind.ROLLBACK || kind == Request.Kind.RESIZE) {
                made.vouchFor();
            }
            if (now != null && state.isStateful) {
                preflight.checkState(now.serving().workers(), routers);
            }
        });
        generations.put(release.id(), generation);
        startThread(generation);
    }

    /** Returns false if the release cannot be made. */
    private boolean settle(Release release, RolloutState state) {
        try {
            store.settle(release.revision(), state.current.revision());
            return true;
        } catch (Failure | IllegalArgumentException e) { // It may have been withdrawn and removed meanwhile.
            store.change(latest -> latest.fail(host.execution(), release.id(), host.member(), Failure.describe(e)));
            return false;
        }
    }

    private static boolean isCanary(Release release, RolloutState state) {
        return !release.isShadow() && Release.hasId(state.runningTrial(), release.id());
    }

    /** After a restart, its keys must not go to the current version meanwhile. */
    private boolean awaitsCanary(RolloutState state) {
        return routing == null
                && generations.values().stream()
                        .anyMatch(each -> isCanary(each.release, state) && !each.isReady() && !each.hasFailed());
    }

    private void route(RolloutState state) {
        Generation current = readyFor(state.current);
        if (current == null || awaitsCanary(state)) {
            return;
        }
        Routing before = routing;
        current.takeOver();
        routing = new Routing(
                current,
                readyFor(state.fallback),
                readyFor(state.runningTrial()),
                state.trial == null ? 0 : state.trial.share());
        if (state.current.workers() != null) {
            current.workers().resize(state.current.workers());
        }
        if (before != null && before.current() != current) {
            routedSince = host.nanos();
            placement
                    .logs()
                    .info("The version " + current.name() + " takes over from "
                            + before.current().name());
        }
        // Nobody has voted on a version that came during a suspension.
        if (current.hasWrittenState() && !state.shapes.containsKey(state.current.revision())) {
            store.change(this::noteShapes);
        }
        if (state.unstarted.equals(state.current.id())) {
            store.change(latest -> latest.hasStarted(state.current.id()));
        }
        started.complete(null);
    }

    private @Nullable Generation readyFor(@Nullable Release release) {
        Generation generation = release == null ? null : generations.get(release.id());
        return generation != null && generation.isReady() ? generation : null;
    }

    private void retireOthers(RolloutState state) {
        boolean vacated = isVacated();
        Set<String> wanted =
                vacated ? Set.of() : state.wanted().stream().map(Release::id).collect(Collectors.toSet());
        Routing now = routing;
        for (String id : List.copyOf(generations.keySet())) {
            Generation generation = requireNonNull(generations.get(id));
            boolean isAlias = Collections.frequency(generations.values(), generation) > 1;
            if (!wanted.contains(id) && (vacated || isAlias || now == null || !now.has(generation))) {
                generations.remove(id);
                if (!isAlias) {
                    generation.retire(false);
                    retiring.put(generation, host.nanos());
                }
            }
        }
        retiring.entrySet().removeIf(entry -> hasGone(entry.getKey(), entry.getValue(), vacated));
        emptied = vacated && retiring.isEmpty();
    }

    /** At the job's end the gauges keep their last values, as in any stage. */
    private boolean hasGone(Generation generation, long since, boolean vacated) {
        if (host.nanos() - since > GRACE_NANOS && generation.isEntered()) {
            generation.giveUp("it had not answered its last items 5 s after it was taken out");
        }
        if (!generation.ended().isDone()) {
            return false;
        }
        if (!generation.fault().isEmpty() && !generation.hasFailed()) {
            fail(generation.fault());
        } else if (generation.hasFailed() && routing != null) {
            placement
                    .logs()
                    .warning("The version " + generation.name() + " has failed, and the job goes on without it: "
                            + generation.fault());
        }
        if (generation.isReady() && !vacated) {
            generation.workers().registry().leave();
        }
        return true;
    }

    private void reportFaults(RolloutState state) {
        Generation target = state.committed && state.fallback != null ? readyFor(state.target) : null;
        if (target != null) {
            failIfSilent(target);
        }
        if (!state.doubt.isEmpty() && (target == null || !target.recall(state.doubt))) {
            store.change(latest -> latest.insist(host.execution(), state.current.id()));
        }
        generations.forEach((id, generation) -> {
            if (generation.hasFailed() && (state.fallback != null || !id.equals(state.current.id()))) {
                store.change(latest -> latest.fail(
                        host.execution(), id, host.member(), "on member " + host.where() + ": " + generation.fault()));
            } else if (!generation.fault().isEmpty()) {
                fail(generation.fault());
            }
        });
    }

    /** Without a call timeout, nothing else would end a first call that hangs. */
    private static void failIfSilent(Generation generation) {
        StageSettings settings = generation.workers().settings();
        Duration limit = settings.get(Setting.SLOW_CALL_WARNING);
        if (!settings.has(Setting.CALL_TIMEOUT)
                && generation.wasUsed()
                && !generation.hasAnswered()
                && Duration.ofNanos(generation.nanosInUse()).compareTo(limit) > 0) {
            generation.giveUp("it has not answered its first items within " + Deadline.describe(limit)
                    + ". If it needs longer, raise the limit with " + settings.nameOf(Setting.SLOW_CALL_WARNING));
        }
    }

    private void vote(RolloutState state) {
        if (state.target == null || state.votes.contains((long) host.member())) {
            return;
        }
        Generation target = readyFor(state.target);
        if (isVacated()
                || (target != null
                        && !target.hasFailed()
                        && (!state.committed || state.fallback == null || vouchesFor(target, state)))) {
            store.change(latest -> {
                noteShapes(latest);
                latest.vote(host.execution(), state.requests.get(0).id(), state.committed, host.member());
            });
            news.release();
        } else if (target != null && state.committed && !state.isStandingBy(host.member()) && isQuiet(target)) {
            store.change(latest ->
                    latest.standBy(host.execution(), state.requests.get(0).id(), host.member()));
        }
    }

    private void noteShapes(RolloutState state) {
        for (Release release : state.isStateful ? state.wanted() : List.<Release>of()) {
            Generation generation = readyFor(release);
            if (generation != null) {
                state.shapes.put(release.revision(), PreflightCheck.shapeOf(generation.workers()));
            }
        }
    }

    /** A good result on any member will do, and so does another request that waits for this one. */
    private boolean vouchesFor(Generation generation, RolloutState state) {
        boolean hasServed = generation.wasUsed()
                ? generation.hasAnswered() && generation.nanosInUse() > MAX_PROBATION_NANOS
                : isQuiet(generation);
        boolean isAccepted = !generation.isUntried() || state.hasVote() || state.requests.size() > 1;
        return (!generation.hasStandIn() || generation.isProven() || (hasServed && isAccepted)) && generation.trust();
    }

    private boolean isQuiet(Generation generation) {
        return !generation.wasUsed() && host.nanos() - routedSince > QUIET_PROBATION_NANOS;
    }

    private void tidy(RolloutState state) {
        metrics.keepOnly(Stream.of(
                        state.known().stream(),
                        generations.values().stream().map(each -> each.release),
                        retiring.keySet().stream().map(each -> each.release))
                .flatMap(releases -> releases)
                .map(Release::metricsKey)
                .collect(Collectors.toSet()));
        if (host.nanos() - reported > REPORT_NANOS) {
            reported = host.nanos();
            byte[] report = metrics.report(host.execution());
            if (!Arrays.equals(report, lastReport)) {
                store.putReport(host.member(), report);
            }
            lastReport = report;
        }
        if (host.member() == 0 && routing != null) {
            sweep(state);
        }
    }

    private void sweep(RolloutState state) {
        long now = System.currentTimeMillis();
        state.staged.forEach((id, abandoned) -> {
            if (abandoned < now) {
                store.change(latest -> latest.staged.remove(id));
            }
        });
        List<Set<String>> needed = List.of(
                state.revisions(),
                state.outcomes.stream().map(RolloutState.Outcome::request).collect(Collectors.toSet()),
                Set.of(state.target == null ? "" : state.target.id()));
        if (!needed.equals(swept)) {
            store.sweep();
        }
        swept = needed;
    }

    private void fail(String report) {
        fault = fault == null ? report : fault;
        started.completeExceptionally(new Failure(report));
    }

    private void startThread(Runnable task) {
        Threads.create(placement.logs().prefix() + " versions", placement.classLoader(), task)
                .start();
    }
}
