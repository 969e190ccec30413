package io.jetsnake.internal.codec;

import com.hazelcast.jet.datamodel.ItemsByTag;
import com.hazelcast.jet.datamodel.KeyedWindowResult;
import com.hazelcast.jet.datamodel.Tag;
import com.hazelcast.jet.datamodel.Tuple2;
import com.hazelcast.jet.datamodel.Tuple3;
import com.hazelcast.jet.datamodel.Tuple4;
import com.hazelcast.jet.datamodel.Tuple5;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Jet's {@code datamodel} types, but for those that cross as any bean does. */
final class JetValues {
    private static final List<Class<?>> TUPLES = List.of(Tuple2.class, Tuple3.class, Tuple4.class, Tuple5.class);
    private static final int FIRST_SIZE = 2;

    private JetValues() {}

    static boolean isTuple(Class<?> type) {
        return TUPLES.contains(type);
    }

    /** Of a tuple, or of any entry. */
    static List<@Nullable Object> elementsOf(Object tuple) {
        if (tuple instanceof Tuple3<?, ?, ?> t) {
            return Arrays.asList(t.f0(), t.f1(), t.f2());
        }
        if (tuple instanceof Tuple4<?, ?, ?, ?> t) {
            return Arrays.asList(t.f0(), t.f1(), t.f2(), t.f3());
        }
        if (tuple instanceof Tuple5<?, ?, ?, ?, ?> t) {
            return Arrays.asList(t.f0(), t.f1(), t.f2(), t.f3(), t.f4());
        }
        Map.Entry<?, ?> entry = (Map.Entry<?, ?>) tuple;
        return Arrays.asList(entry.getKey(), entry.getValue());
    }

    static Object tuple(Class<?> type, List<@Nullable Object> e) {
        int size = TUPLES.indexOf(type) + FIRST_SIZE;
        if (e.size() != size) {
            throw new Mismatch("a " + type.getSimpleName() + " takes " + size + " values, but got " + e.size());
        }
        return switch (size) {
            case 2 -> Tuple2.tuple2(e.get(0), e.get(1));
            case 3 -> Tuple3.tuple3(e.get(0), e.get(1), e.get(2));
            case 4 -> Tuple4.tuple4(e.get(0), e.get(1), e.get(2), e.get(3));
            default -> Tuple5.tuple5(e.get(0), e.get(1), e.get(2), e.get(3), e.get(4));
        };
    }

    /** The values by their tags' indexes. The class offers no way to list its tags. */
    static Map<Integer, @Nullable Object> byIndex(ItemsByTag items) {
        try {
            Method entries = ItemsByTag.class.getDeclaredMethod("entrySet");
            entries.trySetAccessible();
            Map<Integer, @Nullable Object> values = new TreeMap<>();
            for (Object entry : (Set<?>) entries.invoke(items)) {
                Tag<?> tag = (Tag<?>) ((Map.Entry<?, ?>) entry).getKey();
                values.put(tag.index(), items.get(tag));
            }
            return values;
        } catch (ReflectiveOperationException e) {
            throw Mismatch.thrownBy("listing an ItemsByTag", e);
        }
    }

    static ItemsByTag itemsByTag(Map<?, ?> byIndex) {
        ItemsByTag items = new ItemsByTag();
        byIndex.forEach((index, value) -> items.put(Tag.tag((Integer) index), value));
        return items;
    }

    /** The fields of a {@code KeyedWindowResult}, from the tuple that stands for one or from a dict. */
    record Window<K, R>(long start, long end, K key, R result, boolean early) {
        KeyedWindowResult<K, R> toJet() {
            return new KeyedWindowResult<>(start, end, key, result, early);
        }
    }
}
