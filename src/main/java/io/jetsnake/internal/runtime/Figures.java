package io.jetsnake.internal.runtime;

import io.jetsnake.internal.worker.NamedMeter;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The counters and gauges of a pool, each summed over its workers. Any thread may use it. */
public final class Figures {
    /** The gauge of the workers that take items. */
    public static final String WORKERS = "pythonWorkers";

    private final Map<String, AtomicLong> totals = new ConcurrentHashMap<>();
    private final AtomicLong changes = new AtomicLong();

    Figures() {
        NamedMeter.STANDARD.forEach(name -> add(name, 0));
    }

    /** Grows with each change. */
    public long version() {
        return changes.get();
    }

    public Map<String, Long> values() {
        Map<String, Long> values = new TreeMap<>();
        totals.forEach((name, total) -> values.put(name, total.get()));
        return values;
    }

    void add(String name, long amount) {
        totals.computeIfAbsent(name, unused -> new AtomicLong()).addAndGet(amount);
        changes.incrementAndGet();
    }
}
