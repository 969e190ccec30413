package io.jetsnake.internal.checkpoint;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What one member has written for one checkpoint.
 *
 * @param bytes of its segments, without its runs
 */
public record Part(List<String> segments, long bytes, List<Tally> slots) {

    /**
     * Of one slot.
     *
     * @param entries in the segments
     * @param keys that it has, whether they were written now or earlier
     * @param liveBytes about what one run of all those keys would take
     * @param runs those that were written now
     */
    public record Tally(long entries, long keys, long liveBytes, List<Run> runs) {
        public static final Tally NONE = new Tally(0, 0, 0, List.of());

        public Tally plus(Tally other) {
            return new Tally(
                    entries + other.entries,
                    keys + other.keys,
                    liveBytes + other.liveBytes,
                    Stream.concat(runs.stream(), other.runs.stream()).toList());
        }

        private static Tally read(Document stored) {
            return new Tally(
                    stored.number("entries"),
                    stored.number("keys"),
                    stored.number("live"),
                    stored.documents("runs", Run::read));
        }

        private Map<String, Object> stored() {
            List<Map<String, Object>> written = runs.stream().map(Run::stored).toList();
            return Map.of("entries", entries, "keys", keys, "live", liveBytes, "runs", written);
        }
    }

    public static Part read(Document stored) {
        return new Part(
                stored.list("segments", String.class), stored.number("bytes"), stored.documents("slots", Tally::read));
    }

    public Map<String, Object> stored() {
        List<Map<String, Object>> tallies = slots.stream().map(Tally::stored).toList();
        return Map.of("segments", segments, "bytes", bytes, "slots", tallies);
    }
}
