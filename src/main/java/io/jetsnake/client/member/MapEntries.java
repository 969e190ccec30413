package io.jetsnake.client.member;

import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.function.BiFunctionEx;
import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.JournalInitialPosition;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.ServiceFactories;
import com.hazelcast.jet.pipeline.ServiceFactory;
import com.hazelcast.jet.pipeline.Sources;
import com.hazelcast.jet.pipeline.StreamStage;
import com.hazelcast.map.EventJournalMapEvent;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import io.jetsnake.internal.checkpoint.Owner;
import io.jetsnake.internal.dag.DagHook;
import java.math.BigInteger;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/** Entries on their way from a map or a journal to Python, and back into a map. */
public final class MapEntries {
    /** The types of key that Python's own types do not imply, by their names in {@code map_entries.py}. */
    private static final Map<Class<?>, String> KEY_TYPES = Map.of(
            Character.class,
            "char",
            Byte.class,
            "byte",
            Short.class,
            "short",
            Integer.class,
            "int",
            Float.class,
            "float",
            HazelcastJsonValue.class,
            "json");

    private static final Map<Class<?>, Function<Number, Number>> WHOLE_NUMBERS = Map.of(
            Long.class, Number::longValue,
            Integer.class, Number::intValue,
            Short.class, Number::shortValue,
            Byte.class, Number::byteValue);

    private MapEntries() {}

    /**
     * Jet's own projection would fail the job at a value that cannot be deserialized. Here the exception takes its place,
     * and the Python stage makes a bad record of it.
     */
    public static StreamStage<Map.Entry<Object, Object>> journal(
            Pipeline pipeline, String map, JournalInitialPosition start, int parallelism, Owner owner) {
        StreamStage<EventJournalMapEvent<Object, Object>> events = pipeline.readFrom(
                        Sources.<EventJournalMapEvent<Object, Object>, Object, Object>mapJournal(
                                map, start, FunctionEx.identity(), com.hazelcast.jet.Util.mapPutEvents()))
                .withoutTimestamps()
                .setLocalParallelism(parallelism);
        DagHook.describe(events, owner);
        return events.map(new EntryOfEvent()).setName("entries").setLocalParallelism(parallelism);
    }

    /** Makes a list of an entry's key, its value and the name of the key's type. */
    public static FunctionEx<Map.Entry<Object, Object>, Object> forPython() {
        return new WithKeyType();
    }

    /** For lists of a key, a value, and whether the key's type stands. */
    public static void writeTo(GeneralStage<Object> stage, String map, int parallelism) {
        ServiceFactory<?, KeyMatcher> matcher = ServiceFactories.sharedService(new MatcherFactory(map));
        MapSinks.write(
                stage.mapUsingService(matcher, new MatchKey()).setName("keys").setLocalParallelism(parallelism), map);
    }

    private static Object orItsFault(Supplier<Object> part) {
        try {
            return part.get();
        } catch (HazelcastSerializationException e) {
            return new HazelcastSerializationException(String.valueOf(e.getMessage()));
        }
    }

    private record EntryOfEvent()
            implements FunctionEx<EventJournalMapEvent<Object, Object>, Map.Entry<Object, Object>> {
        @Override
        public Map.Entry<Object, Object> applyEx(EventJournalMapEvent<Object, Object> event) {
            Object key = orItsFault(event::getKey);
            Object value = key instanceof HazelcastSerializationException ? key : orItsFault(event::getNewValue);
            return com.hazelcast.jet.Util.entry(key, value);
        }
    }

    private record WithKeyType() implements FunctionEx<Map.Entry<Object, Object>, Object> {
        @Override
        public Object applyEx(Map.Entry<Object, Object> entry) {
            Object key = entry.getKey();
            if (entry.getValue() instanceof HazelcastSerializationException fault) {
                return fault;
            }
            Object plain = key instanceof HazelcastJsonValue json ? json.getValue() : key;
            return List.of(plain, entry.getValue(), KEY_TYPES.getOrDefault(key.getClass(), ""));
        }
    }

    private record MatcherFactory(String map) implements FunctionEx<ProcessorSupplier.Context, KeyMatcher> {
        @Override
        public KeyMatcher applyEx(ProcessorSupplier.Context context) {
            IMap<Object, Object> target = context.hazelcastInstance().getMap(map);
            Iterator<Map.Entry<Object, Object>> entries =
                    target.isEmpty() ? Collections.emptyIterator() : target.iterator(1);
            return new KeyMatcher(
                    map,
                    orItsFault(() -> entries.hasNext() ? entries.next().getKey() : new Object())
                            .getClass());
        }
    }

    private record MatchKey() implements BiFunctionEx<KeyMatcher, Object, Map.Entry<Object, Object>> {
        @Override
        public Map.Entry<Object, Object> applyEx(KeyMatcher matcher, Object item) {
            List<?> parts = (List<?>) item;
            if (Surrogates.hasUnpaired(parts)) {
                throw new JetException("the entry with the key " + parts.get(0) + " " + Surrogates.PROBLEM);
            }
            boolean chosen = parts.size() > 2 && (Boolean) parts.get(2);
            return com.hazelcast.jet.Util.entry(chosen ? parts.get(0) : matcher.matched(parts.get(0)), parts.get(1));
        }
    }

    /** Hazelcast takes an Integer and a Long for different keys, so one of the wrong type would become a second entry. */
    private record KeyMatcher(String map, Class<?> existing) {
        Object matched(Object key) {
            Function<Number, Number> conversion = WHOLE_NUMBERS.get(existing);
            if (conversion != null && WHOLE_NUMBERS.containsKey(key.getClass())) {
                Number converted = conversion.apply((Number) key);
                if (converted.longValue() == ((Number) key).longValue()) {
                    return converted;
                }
            } else if (key.getClass() == existing || !wouldPassFor(key)) {
                return key;
            }
            throw new JetException("the map '" + map + "' has keys of the type " + existing.getName() + ", but the key "
                    + key + " would be a " + key.getClass().getName()
                    + ", and so another entry. Choose the type with key_type=");
        }

        /** Whether Python sees the map's own keys as it sees this one. */
        private boolean wouldPassFor(Object key) {
            if (key instanceof Map
                    || (existing == HazelcastJsonValue.class && (key instanceof List || key instanceof Boolean))) {
                return existing.getClassLoader() != null;
            }
            if (key instanceof String) {
                return Enum.class.isAssignableFrom(existing) || existing == Character.class;
            }
            return (key instanceof Double && existing == Float.class)
                    || (key instanceof Float && existing == Double.class)
                    || (key instanceof Character && existing == String.class)
                    || (key instanceof Long && existing == BigInteger.class)
                    || (key instanceof List
                            && (existing.isArray()
                                    || Map.Entry.class.isAssignableFrom(existing)
                                    || Collection.class.isAssignableFrom(existing)))
                    || (key instanceof OffsetDateTime
                            && (existing == Instant.class || java.util.Date.class.isAssignableFrom(existing)));
        }
    }
}
