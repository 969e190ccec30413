package io.jetsnake.internal.control;

import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import io.jetsnake.internal.process.Logs;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Warns, once for each map, if look-ups find nothing for a reason that is likely a mistake. */
final class MissedLookups {
    private final Logs logs;
    private final Set<String> seen = ConcurrentHashMap.newKeySet();
    private final Set<String> awaitingKeys = ConcurrentHashMap.newKeySet();
    private final Map<String, Long> nextLook = new ConcurrentHashMap<>();

    MissedLookups(Logs logs) {
        this.logs = logs;
    }

    void observe(IMap<Object, Object> map, Object key, boolean anyFound) {
        String name = map.getName();
        if (anyFound) {
            seen.add(name);
        }
        long now = System.nanoTime();
        if (seen.contains(name) || now - nextLook.getOrDefault(name, now) < 0) {
            return;
        }
        // An empty map may yet be filled, with keys of another type.
        nextLook.put(name, now + Duration.ofSeconds(10).toNanos());
        if (map.isEmpty()) {
            if (awaitingKeys.add(name)) {
                logs.warning("Look-ups find nothing, because the map '" + name
                        + "' is empty or did not exist. Check its name");
            }
        } else if (seen.add(name)) {
            warnOfKeyType(map, key);
        }
    }

    private void warnOfKeyType(IMap<Object, Object> map, Object key) {
        String problem;
        try {
            Iterator<Map.Entry<Object, Object>> entries = map.iterator(1);
            Class<?> found = entries.hasNext() ? entries.next().getKey().getClass() : key.getClass();
            if (found == key.getClass()
                    || (key instanceof GenericRecord && GenericRecord.class.isAssignableFrom(found))) {
                return;
            }
            problem = "the type " + found.getName();
        } catch (HazelcastSerializationException e) {
            problem = "a type that this member cannot read";
        }
        logs.warning("Look-ups find nothing in the map '" + map.getName() + "'. They use keys of the type "
                + key.getClass().getName() + ", but the map has keys of " + problem
                + ". Name that type in addLookupMap, or in lookup_maps= from Python");
    }
}
