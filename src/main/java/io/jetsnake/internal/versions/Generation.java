package io.jetsnake.internal.versions;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.control.ClusterCallbacks;
import io.jetsnake.internal.environment.ContentHash;
import io.jetsnake.internal.environment.MemberSettings;
import io.jetsnake.internal.metrics.Meter;
import io.jetsnake.internal.runtime.Placement;
import io.jetsnake.internal.runtime.Workers;
import io.jetsnake.internal.spec.Range;
import io.jetsnake.internal.spec.Revisions;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.state.EntryProtocol;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The life of one {@link Release}'s workers on this member, on a thread of its own: they are set up and checked, serve
 * the processors that enter, and are closed once it is retired and the last has left.
 */
final class Generation implements Runnable, EntryProtocol.Author {
    private enum Trust {
        PROBATION,
        TRUSTED,
        FAILED
    }

    private static final Duration PAUSE = Duration.ofMillis(5);

    final Release release;
    private final Host host;
    private final VersionStore store;
    private final VersionMetrics metrics;
    private final BiConsumer<Generation, PreflightCheck> preflight;
    private final CompletableFuture<Void> retired = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    /** How many processors have entered; negative once none may. */
    private final AtomicInteger users = new AtomicInteger();

    private volatile @Nullable Workers workers;
    private volatile @Nullable Shadow shadow;
    private volatile String name = "";
    private volatile Trust trust;
    private volatile String fault = "";
    private volatile boolean ready;
    private volatile long usedSince;
    private volatile boolean used;
    private volatile boolean answered;
    private volatile boolean wroteState;
    private volatile boolean proven;
    private volatile boolean vouchedFor;
    private volatile boolean takesOver;
    private volatile boolean hurried;

    /** @param trusted whether its faults are the job's from the start */
    Generation(
            Release release,
            boolean trusted,
            Host host,
            VersionStore store,
            VersionMetrics metrics,
            BiConsumer<Generation, PreflightCheck> preflight) {
        this.release = release;
        this.trust = trusted ? Trust.TRUSTED : Trust.PROBATION;
        this.host = host;
        this.store = store;
        this.metrics = metrics;
        this.preflight = preflight;
    }

    @Override
    public void run() {
        boolean inOrder = false;
        try {
            prepare();
            while (!Deadline.isDoneWithin(retired, Duration.ofSeconds(1)) || !(hurried || users.compareAndSet(0, -1))) {
                LockSupport.parkNanos(PAUSE.toNanos());
            }
            while (!hurried && !hasFailed() && !release.isShadow() && !inOrder) {
                inOrder = workers().finish();
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        } catch (Throwable e) {
            if (ready || !retired.isDone()) {
                noteFault(Failure.describe(e));
            }
        } finally {
            close(inOrder);
        }
    }

    /** For once it is ready. */
    Workers workers() {
        return requireNonNull(workers);
    }

    @Nullable
    Shadow shadow() {
        return shadow;
    }

    String name() {
        return name;
    }

    boolean isReady() {
        return ready;
    }

    /** Returns false if it is too late. */
    boolean enter() {
        return users.getAndUpdate(count -> count < 0 ? count : count + 1) >= 0;
    }

    void leave() {
        users.decrementAndGet();
    }

    boolean isEntered() {
        return users.get() > 0;
    }

    void noteUse() {
        if (!used) {
            usedSince = host.nanos();
            used = true;
        }
    }

    boolean wasUsed() {
        return used;
    }

    /** For one that was used. */
    long nanosInUse() {
        return host.nanos() - usedSince;
    }

    void noteAnswer() {
        if (!answered) {
            answered = true;
        }
    }

    boolean hasAnswered() {
        return answered;
    }

    /** A dead letter counts as a change of state, so a generation that is trusted cannot be recalled after this. */
    @Override
    public void suspect(ItemFailure failure) {
        if (hasStandIn()) {
            throw new Failure(failure.details());
        }
        beginWriting();
    }

    /** It throws if the generation has failed, and from then on that cannot happen. */
    @Override
    public void beginWriting() {
        if (!wroteState) {
            synchronized (this) {
                if (hasFailed()) {
                    throw new Failure(fault);
                }
                trust = Trust.TRUSTED;
                wroteState = true;
                answered = true;
                proven = true;
            }
        }
    }

    boolean hasWrittenState() {
        return wroteState;
    }

    /** Has it fail because it did so on another member, even if it is trusted. Returns false if it has changed state. */
    synchronized boolean recall(String report) {
        if (trust == Trust.TRUSTED && !wroteState) {
            trust = Trust.PROBATION;
        }
        return giveUp(report);
    }

    /** It has made a result that fits the stage. */
    void prove() {
        if (!proven) {
            proven = true;
        }
    }

    boolean isProven() {
        return proven;
    }

    /** It has passed samples, or its code has served before. */
    void vouchFor() {
        vouchedFor = true;
    }

    /** Whether nothing shows yet that it can give a good result. */
    boolean isUntried() {
        return !proven && !vouchedFor;
    }

    /** It is the current version, and no canary. */
    void takeOver() {
        takesOver = true;
    }

    /** Its first items have all become dead letters. If it is to take over untried, they are taken for its own fault. */
    void doubt(String report) {
        if (takesOver && isUntried()) {
            giveUp(report
                    + "\nIt has had no good result. If its first items were bad ones, send it again with samples");
        }
    }

    /** Whether another version takes its items if it fails. */
    boolean hasStandIn() {
        return trust != Trust.TRUSTED;
    }

    boolean hasFailed() {
        return trust == Trust.FAILED;
    }

    /** Empty if there was none. One of a trusted generation has to end the job. */
    String fault() {
        return fault;
    }

    /** Ends the probation. Returns false if it has failed. */
    synchronized boolean trust() {
        trust = trust == Trust.FAILED ? trust : Trust.TRUSTED;
        return trust == Trust.TRUSTED;
    }

    /** Returns false if it is trusted already, so that no other version stands by. */
    synchronized boolean giveUp(String report) {
        if (trust == Trust.PROBATION) {
            fault = report;
            trust = Trust.FAILED;
            if (ready) {
                workers().registry().count(Meter.FAILURES, 1);
            }
        }
        return trust == Trust.FAILED;
    }

    /** In a hurry means that the execution has ended, so no processor will leave and nothing is to be flushed. */
    void retire(boolean inHurry) {
        if (inHurry) {
            hurried = true;
        }
        retired.complete(null);
    }

    Future<Void> ended() {
        return ended;
    }

    private void prepare() throws IOException {
        StageSettings settings = release.revision().equals(Release.SUBMITTED)
                ? host.submitted()
                : Revisions.apply(host.submitted(), store.settings(release.revision()));
        settings = release.workers() == null
                ? settings.without(Setting.WORKERS)
                : settings.with(Setting.WORKERS, release.workers());
        if (release.isShadow()) { // Its failures are counted one by one, and end nothing.
            settings = settings.with(Setting.CODEC, Setting.Codec.VALUES)
                    .with(Setting.FAILURE_POLICY, Setting.FailurePolicy.DEAD_LETTER)
                    .with(Setting.MAX_CONSECUTIVE_FAILURES, Integer.MAX_VALUE)
                    .with(Setting.WORKERS, Objects.requireNonNullElse(release.workers(), new Range(1, 1)));
        }
        Placement placement = host.placements().apply(settings);
        name = agreeOnName(settings, placement.member());
        settings = settings.with(Setting.VERSION, name);
        VersionMetrics.Entry own = metrics.of(release, name);
        UnaryOperator<Object> payloadOf = Samples.orItems(settings, host.payloadOf());
        shadow = release.isShadow() ? new Shadow(settings, payloadOf, own, this::noteFault) : null;
        Workers started = host.starter()
                .start(
                        settings,
                        placement.forVersion(name, release.isShadow(), store.attachments(placement.attachments())),
                        new ClusterCallbacks.Scope(store.negotiationOf(release), release.isShadow(), this::doubt),
                        payloadOf,
                        shadow);
        workers = started;
        // The set-up and each import have their own limits.
        Deadline cancellable = new Deadline(ChronoUnit.FOREVER.getDuration(), "", retired::isDone);
        while (!started.awaitStart(Duration.ofMillis(Deadline.TICK_MILLIS))) {
            cancellable.check("the start");
        }
        preflight.accept(
                this,
                new PreflightCheck(
                        started, shadow, host, settings.setupDeadline(() -> retired.isDone() || hasFailed())));
        started.registry().join(own.registry);
        ready = true;
    }

    private String agreeOnName(StageSettings settings, MemberSettings member) throws IOException {
        String known = store.change(unchanged -> {}).nameOf(release);
        String proposal =
                known.isEmpty() ? ContentHash.of(settings, member, settings.setupDeadline(retired::isDone)) : known;
        return store.change(state -> {
                    if (state.revisions().contains(release.revision())) {
                        state.names.putIfAbsent(release.revision(), proposal);
                    }
                })
                .names
                .getOrDefault(release.revision(), proposal);
    }

    private synchronized void noteFault(String report) {
        if (!giveUp(report)) {
            fault = report;
        }
    }

    private void close(boolean inOrder) {
        Workers started = workers;
        try {
            if (started != null) {
                started.close(inOrder);
            }
        } finally {
            ended.complete(null);
        }
    }
}
