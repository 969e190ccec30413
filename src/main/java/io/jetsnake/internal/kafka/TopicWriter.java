package io.jetsnake.internal.kafka;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * One processor's producer, and its open transaction if it uses those. Its methods wait for the brokers, and are for one
 * thread. Only {@link #throwIfFailed} and {@link #close} are for others too.
 */
final class TopicWriter {
    /** A broker forgets a transactional id that is not used, so a producer that has been idle for longer is replaced. */
    private static final long MAX_IDLE_NANOS = Duration.ofSeconds(10).toNanos();

    private static final Duration CLOSE_TIME = Duration.ofSeconds(2);

    private final Supplier<KafkaProducer<byte[], byte[]>> producers;
    private final boolean isTransactional;
    private final Receipts receipts;
    private volatile @Nullable KafkaProducer<byte[], byte[]> producer;
    private boolean isClosed;
    private boolean isSending;
    private long idleSince;
    private long sent;
    private long checksum;

    TopicWriter(Supplier<KafkaProducer<byte[], byte[]>> producers, boolean isTransactional) {
        this.producers = producers;
        this.isTransactional = isTransactional;
        this.receipts = new Receipts(isTransactional);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    void send(ProducerRecord<byte[], byte[]> record) {
        if (!isSending) {
            begin();
        }
        checksum += isTransactional ? Transaction.checksumOf(record.key(), record.value()) : 0;
        requireNonNull(producer).send(record, receipts);
        sent++;
        throwIfFailed();
    }

    /** Returns once the brokers have all records. Kafka's own flush may return before a batch that it had to split is sent. */
    void flush() {
        while (receipts.count() < sent) {
            requireNonNull(producer).flush();
        }
        throwIfFailed();
    }

    /** For after a flush. It is null if no transaction is open. */
    @Nullable
    Transaction openTransaction(String id, int writer) {
        return isTransactional && isSending ? new Transaction(id, writer, checksum, receipts.ranges()) : null;
    }

    void commit() {
        if (isTransactional && isSending) {
            requireNonNull(producer).commitTransaction();
            isSending = false;
            idleSince = System.nanoTime();
            checksum = 0;
            receipts.forgetOffsets();
        }
    }

    void throwIfFailed() {
        receipts.throwIfFailed();
    }

    /** Aborts the open transaction if the brokers answer in time, and ends a call that waits for them. */
    synchronized void close() {
        isClosed = true;
        if (producer != null) {
            producer.close(CLOSE_TIME);
        }
    }

    private void begin() {
        if (producer == null || System.nanoTime() - idleSince > MAX_IDLE_NANOS) {
            KafkaProducer<byte[], byte[]> fresh = replaceProducer();
            if (isTransactional) {
                fresh.initTransactions();
            }
        }
        if (isTransactional) {
            requireNonNull(producer).beginTransaction();
        }
        isSending = true;
    }

    private synchronized KafkaProducer<byte[], byte[]> replaceProducer() {
        if (isClosed) {
            throw new CancellationException();
        }
        if (producer != null) {
            producer.close(Duration.ZERO);
        }
        KafkaProducer<byte[], byte[]> fresh = producers.get();
        producer = fresh;
        return fresh;
    }
}
