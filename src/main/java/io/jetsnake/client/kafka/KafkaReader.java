package io.jetsnake.client.kafka;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.EventTimePolicy;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.Outbox;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.Watermark;
import com.hazelcast.jet.kafka.impl.StreamKafkaP;
import io.jetsnake.client.member.Kafka;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Jet's source, with ticks for {@code Watermarks} between its records. A record is a list of its partition's name, its
 * offset, timestamp, key, value and headers, its topic and its partition. If only values are wanted, it ends with the value.
 */
final class KafkaReader implements Processor {
    private static final long TICK_NANOS = 250_000_000;

    private final Processor source;
    private final boolean sendsTicks;
    private final boolean valuesOnly;
    private final Deque<Object> ticks = new ArrayDeque<>();
    private final Map<TopicPartition, String> names = new HashMap<>();
    private @Nullable StartingConsumer consumer;
    private @Nullable Outbox outbox;
    private long ticked = System.nanoTime();

    KafkaReader(Kafka.Topics topics, Supplier<StartingConsumer> consumers) {
        this.sendsTicks = topics.ticks();
        this.valuesOnly = topics.valuesOnly();
        this.source = new StreamKafkaP<byte[], byte[], Object>(
                context -> {
                    consumer = consumers.get();
                    return consumer;
                },
                topics.names(),
                this::plain,
                EventTimePolicy.noEventTime());
    }

    @Override
    public boolean isCooperative() {
        return false;
    }

    @Override
    public void init(Outbox outbox, Context context) throws Exception {
        this.outbox = outbox;
        source.init(outbox, context);
    }

    @Override
    public boolean complete() {
        if (!emitTicks()) {
            return false;
        }
        StartingConsumer reading = requireNonNull(consumer);
        boolean isDue = sendsTicks && System.nanoTime() - ticked > TICK_NANOS;
        if (isDue) {
            reading.pauseOnce();
        }
        try {
            source.complete();
        } catch (OffsetOutOfRangeException e) {
            throw new JetException(
                    "Kafka no longer has the records at " + e.offsetOutOfRangePartitions()
                            + ", which the job has yet to read. To skip what is gone, give properties={'auto.offset.reset': 'earliest'}");
        }
        if (isDue && !reading.awaitsPause()) {
            ticked = System.nanoTime();
            reading.caughtUp().forEach(name -> ticks.add(List.of(name, TimeUnit.NANOSECONDS.toMillis(ticked))));
        }
        return false;
    }

    @Override
    public boolean tryProcessWatermark(Watermark watermark) {
        return true;
    }

    @Override
    public boolean saveToSnapshot() {
        return emitTicks() && source.saveToSnapshot();
    }

    @Override
    public void restoreFromSnapshot(Inbox inbox) {
        source.restoreFromSnapshot(inbox);
    }

    @Override
    public boolean finishSnapshotRestore() {
        return source.finishSnapshotRestore();
    }

    @Override
    public void close() throws Exception {
        source.close();
    }

    private boolean emitTicks() {
        while (!ticks.isEmpty() && requireNonNull(outbox).offer(ticks.element())) {
            ticks.remove();
        }
        return ticks.isEmpty();
    }

    private Object plain(ConsumerRecord<byte[], byte[]> record) {
        String name =
                names.computeIfAbsent(new TopicPartition(record.topic(), record.partition()), StartingConsumer::nameOf);
        if (valuesOnly) {
            return Arrays.asList(name, record.offset(), record.timestamp(), null, record.value());
        }
        List<Object> headers = new ArrayList<>(0);
        record.headers().forEach(header -> headers.add(Arrays.asList(header.key(), header.value())));
        return Arrays.asList(
                name,
                record.offset(),
                record.timestamp(),
                record.key(),
                record.value(),
                headers,
                record.topic(),
                record.partition());
    }
}
