package io.jetsnake.internal.kafka;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.jspecify.annotations.Nullable;

/** Collects the brokers' answers to a producer's records. The producer's thread adds them, and any thread may ask. */
final class Receipts implements Callback {
    private final boolean keepsOffsets;

    /** For each partition, the starts and ends of its runs of offsets. */
    private final Map<Integer, Deque<long[]>> runs = new HashMap<>();

    private volatile @Nullable Exception failure;
    private long count;

    Receipts(boolean keepsOffsets) {
        this.keepsOffsets = keepsOffsets;
    }

    @Override
    public synchronized void onCompletion(RecordMetadata record, @Nullable Exception error) {
        count++;
        if (error != null || (keepsOffsets && !record.hasOffset())) {
            Exception cause = error != null
                    ? error
                    : new OutOfOrderSequenceException("A record was stored at an unknown offset.");
            failure = failure == null ? cause : failure;
        } else if (keepsOffsets) {
            Deque<long[]> own = runs.computeIfAbsent(record.partition(), unused -> new ArrayDeque<>());
            if (own.isEmpty() || own.getLast()[1] != record.offset()) {
                own.add(new long[] {record.offset(), record.offset()});
            }
            own.getLast()[1]++;
        }
    }

    void throwIfFailed() {
        Exception first = failure;
        if (first != null) {
            throw new KafkaException(first);
        }
    }

    synchronized long count() {
        return count;
    }

    synchronized List<Transaction.Range> ranges() {
        List<Transaction.Range> ranges = new ArrayList<>();
        runs.forEach(
                (partition, own) -> own.forEach(run -> ranges.add(new Transaction.Range(partition, run[0], run[1]))));
        return ranges;
    }

    synchronized void forgetOffsets() {
        runs.clear();
    }
}
