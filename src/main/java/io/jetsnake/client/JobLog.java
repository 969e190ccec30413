package io.jetsnake.client;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import io.jetsnake.internal.control.DiagnosticsStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Reads what a job's Python stages have printed and logged, on all members. For one thread. */
public final class JobLog {
    private static final Map<String, String> LEVELS = Map.of("FINE", "", "SEVERE", "ERROR");

    private final DiagnosticsStore store;

    /** The number of the next line of each source. */
    private final Map<String, Long> positions = new HashMap<>();

    /** Its level is INFO, WARNING or ERROR, or empty for what was printed, or logged below INFO. */
    public record Line(Instant time, String member, String stage, String process, String level, String text) {
        /** Without the control characters that could steer a terminal. */
        @Override
        public String toString() {
            return (Times.withMillis(time) + " " + member + " " + stage + " [" + process + "] "
                            + (level.isEmpty() ? "" : level + " ") + text)
                    .replaceAll("\\e\\[[0-9;]*m", "")
                    .replaceAll("[\\p{Cc}&&[^\\n\\t]]", "?");
        }
    }

    public JobLog(HazelcastInstance hazelcast, Job job) {
        this.store = new DiagnosticsStore(hazelcast, job.getIdString());
    }

    /** The lines since the last call, oldest first. A line of ours stands for those that the cluster has not kept. */
    public List<Line> read() {
        Map<String, NavigableMap<Long, String>> sources = new TreeMap<>();
        for (String key : store.keysUnder(DiagnosticsStore.LOG)) {
            String[] parts = key.split("/", -1);
            sources.computeIfAbsent(parts[1], unused -> new TreeMap<>()).put(Long.valueOf(parts[2]), key);
        }
        List<Line> lines = new ArrayList<>();
        sources.forEach((source, keys) -> {
            Long open = keys.floorKey(positions.getOrDefault(source, 0L));
            Map<Long, String> unread = open == null ? keys : keys.tailMap(open, true);
            Map<String, String[]> chunks = store.getAll(unread.values());
            unread.forEach((first, key) -> {
                if (chunks.containsKey(key)) {
                    add(source, first, chunks.get(key), lines);
                }
            });
        });
        lines.sort(Comparator.comparing(Line::time));
        return lines;
    }

    private void add(String source, long first, String[] chunk, List<Line> lines) {
        long position = positions.getOrDefault(source, 0L);
        for (int at = 2 + 4 * (int) Math.max(0, Math.min(chunk.length, position - first)); at < chunk.length; at += 4) {
            Instant time = Instant.ofEpochMilli(Long.parseLong(chunk[at]));
            if (position < first) {
                lines.add(new Line(
                        time,
                        chunk[0],
                        chunk[1],
                        "jetsnake",
                        "WARNING",
                        (first - position) + " lines here were not kept"));
                position = first;
            }
            lines.add(new Line(
                    time,
                    chunk[0],
                    chunk[1],
                    chunk[at + 2],
                    LEVELS.getOrDefault(chunk[at + 1], chunk[at + 1]),
                    chunk[at + 3]));
            position++;
        }
        positions.put(source, position);
    }
}
