package io.jetsnake.client.member;

import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.Sinks;
import java.util.Map;

/** Writes entries to a map so that a key's last value stays. */
final class MapSinks {
    /**
     * Jet's sink shares 16 concurrent writes among a member's processors, and a later one can overtake an earlier one.
     * With this many processors, each has one write at a time.
     */
    private static final int PARALLELISM = 16;

    private MapSinks() {}

    static <K, V> void write(GeneralStage<Map.Entry<K, V>> entries, String map) {
        entries.writeTo(Sinks.map(map)).setLocalParallelism(PARALLELISM);
    }
}
