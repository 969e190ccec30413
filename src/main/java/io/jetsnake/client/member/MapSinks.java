package io.jetsnake.client.member;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.Watermark;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.map.IMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Writes entries to a map so that a key's last value stays, and removes the key of an entry without a value. Jet's own sink
 * refuses those, and lets a later write overtake an earlier one.
 */
final class MapSinks extends BlockingProcessor {
    /** Each processor has one write at a time. */
    private static final int PARALLELISM = 4;

    private final String name;

    private MapSinks(String name) {
        this.name = name;
    }

    static <K, V> void write(GeneralStage<Map.Entry<K, V>> entries, String map) {
        entries.writeTo(Sinks.<Map.Entry<K, V>>fromProcessor(
                        "mapSink(" + map + ")", ProcessorMetaSupplier.of(new Factory(map)), new KeyOfEntry()))
                .setLocalParallelism(PARALLELISM);
    }

    @Override
    public void process(int ordinal, Inbox inbox) {
        IMap<Object, Object> target = context().hazelcastInstance().getMap(name);
        Map<Object, Object> values = new LinkedHashMap<>();
        for (Object item; (item = inbox.poll()) != null; ) {
            Map.Entry<?, ?> entry = (Map.Entry<?, ?>) item;
            if (entry.getValue() != null) {
                values.put(entry.getKey(), entry.getValue());
            } else {
                target.setAll(values);
                values.clear();
                target.delete(entry.getKey());
            }
        }
        target.setAll(values);
    }

    @Override
    public boolean tryProcessWatermark(Watermark watermark) {
        return true;
    }

    private record Factory(String map) implements SupplierEx<Processor> {
        @Override
        public Processor getEx() {
            return new MapSinks(map);
        }
    }

    private record KeyOfEntry() implements FunctionEx<Map.Entry<?, ?>, Object> {
        @Override
        public Object applyEx(Map.Entry<?, ?> entry) {
            return entry.getKey();
        }
    }
}
