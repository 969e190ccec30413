package io.jetsnake.internal.state;

import io.jetsnake.internal.codec.Mismatch;
import io.jetsnake.internal.metrics.Meter;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.Setting.TimeMode;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.DeadLetters;
import io.jetsnake.internal.worker.WorkerChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One processor's share of a stateful stage, without Jet: items and watermarks in, outputs and watermarks out, and the
 * keys' state for snapshots. One thread calls it again and again; no method waits.
 */
public final class KeyedOperator {
    public static final long NO_TIME = Entry.NO_TIME;
    private static final String KEYS = "pythonStateKeys";
    private static final String TIMERS = "pythonTimers";
    private static final String LATE = "pythonLateItems";
    private static final int MAX_ANSWERS_PER_CALL = 16;
    private static final int MAX_FIRES_PER_CALL = 1024;

    /** Where outputs and watermarks go. Each method returns false if there is no room now, and is then offered the same again. */
    public interface Outlet {
        /** The input is null for a timer's output. The output may be an {@code ItemFailure}. */
        boolean offer(@Nullable Object input, Object output, long timestamp);

        boolean offerWatermark(long watermark);
    }

    /** Which timers {@link #advance} sends on their way. */
    public enum Firing {
        NONE,
        EVENT_TIME,
        ALL
    }

    private final Meter meter;
    private final LongSupplier clock;
    private final TimeMode mode;
    private final StageSettings settings;
    private final boolean dropsLate;
    private final StateTable table;
    private final KeyFinder keys;
    private final WorkerChannel worker;
    private final Emitter emitter;
    private final Snapshots snapshots;
    private final EntryProtocol protocol;

    /** Entries that the worker has had no room for. */
    private final Deque<Entry> waiting = new ArrayDeque<>();

    private long made;
    private long late;
    private long now = Entry.NO_TIME;
    private long latest = Entry.NO_TIME;

    /** The one that entries get. After a restore it may be ahead of the one received. */
    private long watermark = Entry.NO_TIME;

    private long received = Entry.NO_TIME;
    private long items;
    private boolean hasInputEnded;
    private boolean isSaving;
    private @Nullable String version;
    private @Nullable InitialState initial;

    /**
     * @param channel leads to a worker that has started
     * @param payloadOf tells what Python gets to see of an input
     * @param isOurs tells whether a key's canonical bytes belong to this processor
     */
    public KeyedOperator(
            StageSettings settings,
            Function<EntryProtocol, WorkerChannel> channel,
            Meter meter,
            Outlet outlet,
            UnaryOperator<Object> payloadOf,
            Predicate<byte[]> isOurs,
            LongSupplier clock) {

        this.meter = meter;
        this.clock = clock;
        this.mode = settings.get(Setting.TIME_MODE);
        this.settings = settings;
        this.dropsLate = settings.get(Setting.DROP_LATE_ITEMS);
        long timeToLive = settings.find(Setting.STATE_TIME_TO_LIVE)
                .map(time -> Math.max(1, time.toMillis()))
                .orElse(0L);
        this.table = new StateTable(mode == TimeMode.BATCH ? 0 : timeToLive, settings.get(Setting.STATE_CACHE_SIZE));
        this.keys = new KeyFinder(settings, table, isOurs);
        this.emitter = new Emitter(outlet, settings.isFlat());
        this.snapshots = new Snapshots(table, mode == TimeMode.EVENT, isOurs);
        this.protocol = new EntryProtocol(table, payloadOf);
        this.worker = channel.apply(protocol);
    }

    /** That of the code which has made the outputs that are being emitted, if the code may change. */
    public @Nullable String version() {
        return version;
    }

    /** The canonical bytes of the key whose output the outlet is being offered. Null for an item without a valid key. */
    public byte @Nullable [] emittingKey() {
        return emitter.key();
    }

    /** About how much of the heap the keys take. */
    public long heapBytes() {
        return table.heapBytes();
    }

    /** Those that have not fired. */
    public long timers() {
        return table.timerQueue.count();
    }

    /** Returns false if there is no room for the item now. Without event time, the timestamp is {@link #NO_TIME}. */
    public boolean offer(Object input, long timestamp) {
        if (!hasRoom()) {
            return false;
        }
        if (mode == TimeMode.EVENT && timestamp < watermark) {
            late++;
            if (dropsLate) {
                return true;
            }
        }
        items++;
        latest = Math.max(latest, timestamp);
        KeyState state;
        try {
            state = keys.stateOf(input);
        } catch (Mismatch e) {
            submit(withoutKey(input, timestamp, e));
            return true;
        }
        if (initial != null) {
            initial.checkFirstKey(state.bytes);
            initial = null;
        }
        // The item's own time counts too, or the answer would depend on how often watermarks come.
        long seen = Math.max(timestamp, lifeClock());
        if (table.isExpired(state, seen)) {
            submit(entry(Entry.Kind.EXPIRE, state));
        }
        table.setLastSeen(state, Math.max(state.lastSeen, seen));
        submit(new Entry(Entry.Kind.ITEM, state, input, timestamp, watermark, now));
        return true;
    }

    /** For before the first item, with no timer fired. Returns false until the worker has told its {@code STATE_VERSION}. */
    public boolean offerInitial(StoredKey key) {
        if (protocol.hasWorker()) {
            initial = initial == null ? new InitialState(table) : initial;
            initial.put(key, protocol.stateVersion());
        }
        return protocol.hasWorker();
    }

    public void endInitialState() {
        if (initial != null) {
            initial.end();
        }
    }

    /** In its stored form. Null if the key has none. */
    public @Nullable Object valueOf(byte[] key) {
        KeyState state = table.find(key);
        return state == null ? null : state.value;
    }

    public void offerWatermark(long next) {
        received = Math.max(received, Math.min(next, Entry.END - 1));
        watermark = Math.max(watermark, received);
    }

    /** Reads the clock, emits what is answered, and sends what is due. Returns false if the outlet has refused something. */
    public boolean advance(Firing firing, boolean flush) {
        now = Math.max(now, clock.getAsLong());
        boolean allTaken = emit();
        if (watermark != Entry.END) {
            table.sweep(lifeClock());
        }
        boolean hasRoom = hasRoom();
        for (int left = MAX_FIRES_PER_CALL; hasRoom && left > 0 && fire(firing); left--) {
            hasRoom = hasRoom();
        }
        worker.send(flush);
        meter.setGauge(KEYS, table.keys());
        meter.setGauge(Meter.STATE_BYTES, table.bytes());
        meter.setGauge(TIMERS, table.timerQueue.count());
        meter.setGauge(LATE, late);
        return allTaken;
    }

    /** Sends one key's due timers on their way. Called between items, it keeps either from starving the other. */
    public boolean fire(Firing firing) {
        KeyState state =
                firing == Firing.NONE || table.timerQueue.count() == 0 || !waiting.isEmpty() ? null : nextDue(firing);
        if (state != null) {
            table.timerQueue.change(state, state.timers, true);
            submit(entry(Entry.Kind.FIRE, state));
        }
        return state != null;
    }

    /** Whether every entry so far is answered and emitted. Only then is the state fit for a snapshot. */
    public boolean isDrained() {
        return emitter.emitted == made;
    }

    /** Whether anything is still to be emitted for the input so far. */
    public boolean isBusy() {
        return !isDrained()
                || (table.timerQueue.earliestDue() != Timers.NEVER && table.timerQueue.earliestDue() <= watermark);
    }

    /** Of items and timers. */
    public long emitted() {
        return emitter.emitted;
    }

    public long acceptedItems() {
        return items;
    }

    public long emittedItems() {
        return emitter.emittedItems;
    }

    /** Whether an item is not yet emitted in full. */
    public boolean hasItems() {
        return emitter.emittedItems < items;
    }

    /** Whether the last watermark has been passed on. */
    public boolean isCaughtUp() {
        return emitter.forwarded >= received;
    }

    public void endInput() {
        hasInputEnded = true;
    }

    /** For once the input has ended. Returns true when all event-time timers have fired. */
    public boolean complete() {
        hasInputEnded = true;
        watermark = Entry.END;
        return advance(Firing.EVENT_TIME, true) && !isBusy();
    }

    /** For after {@link #complete}. Returns true once the handler is closed. */
    public boolean finish() {
        return worker.finish();
    }

    /**
     * Returns true once the snapshot has taken all. Until then, call nothing else.
     *
     * <p>A source that has ended saves no position, and starts over after a restart. So does the state, then.
     */
    public boolean save(Snapshots.Sink sink) {
        if (!isSaving && !(advance(Firing.NONE, true) && isDrained())) {
            return false;
        }
        isSaving = !hasInputEnded && !snapshots.save(sink, watermark, latest);
        return !isSaving;
    }

    public Snapshots snapshots() {
        return snapshots;
    }

    /** For after the last entry of a snapshot has gone to {@link #snapshots()}. */
    public void finishRestore() {
        watermark = snapshots.restoredWatermark();
        latest = snapshots.restoredLatest();
    }

    private @Nullable KeyState nextDue(Firing firing) {
        KeyState state = table.timerQueue.dueAtWatermark(watermark);
        return state == null && firing == Firing.ALL ? table.timerQueue.dueAtTime(now) : state;
    }

    private long lifeClock() {
        return mode == TimeMode.EVENT ? watermark : now;
    }

    private Entry entry(Entry.Kind kind, KeyState state) {
        return new Entry(kind, state, null, Entry.NO_TIME, watermark, now);
    }

    private Entry withoutKey(Object input, long timestamp, Mismatch reason) {
        String report = "the input " + Mismatch.excerpt(input) + " has no valid key: " + reason.getMessage();
        Entry entry = new Entry(Entry.Kind.ITEM, null, input, timestamp, watermark, now);
        entry.failure = DeadLetters.invalid(settings, report);
        return entry;
    }

    private void submit(Entry entry) {
        made++;
        if (!waiting.isEmpty() || !worker.offer(entry)) {
            waiting.add(entry);
        }
    }

    private boolean hasRoom() {
        while (!waiting.isEmpty()) {
            if (worker.offer(waiting.element())) {
                waiting.remove();
            } else if (!worker.send(false)) {
                return false;
            }
        }
        return true;
    }

    /** A watermark goes only between answers, since an answer's timers have left the timer queue before they are emitted. */
    private boolean emit() {
        for (int answers = 0; emitter.emit(latest); answers++) {
            long reached = isDrained() ? received : Math.min(received, emitter.watermark);
            if (!emitter.forward(Math.min(reached, table.timerQueue.earliestDue() - 1))) {
                return false;
            }
            Answer answer = answers < MAX_ANSWERS_PER_CALL ? worker.poll() : null;
            if (answer == null) {
                return true;
            }
            version = answer.version();
            emitter.begin(answer.items());
        }
        return false;
    }
}
