package io.jetsnake.internal.kafka;

import com.hazelcast.core.HazelcastException;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.Processor;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;

/**
 * Brings a sink's topic in line with the restored snapshot, before an execution writes to it. The sink's first processor ends
 * all earlier transactions. If one that the snapshot holds was not committed, its records are read back from the topic and
 * committed anew. So no timeout can lose them.
 *
 * <p>It is for the sink's thread.
 */
final class Recovery {
    private static final Duration POLL = Duration.ofMillis(100);

    /** Another producer's open transaction hides all that comes after it. The job restarts, and tries again. */
    private static final Duration MAX_STALL = Duration.ofMinutes(1);

    private final SinkSupplier.Shared shared;
    private final Processor.Context context;
    private final SinkThread thread;

    Recovery(SinkSupplier.Shared shared, Processor.Context context, SinkThread thread) {
        this.shared = shared;
        this.context = context;
        this.thread = thread;
    }

    /** Spares a later execution the look at the topic, whose records may be gone by then. */
    void noteCommit(Transaction transaction) {
        try {
            shared.job().setNoteSoon(committedKey(transaction), transaction.id());
        } catch (HazelcastException e) {
            // The topic itself still tells.
        }
    }

    /** Returns once this processor may write. The others wait for the first, so that a key's records keep their order. */
    void run(TopicAdmin admin, List<Transaction> restored, TopicWriter writer) {
        String ready = shared.keyPrefix() + "recovered";
        if (context.globalProcessorIndex() > 0) {
            while (!Objects.equals(shared.job().metadata(ready), context.executionId())) {
                thread.throwIfClosed();
                LockSupport.parkNanos(POLL.toNanos() / 4);
            }
            return;
        }
        int most = (int) shared.job().raiseMaximum("kafka writers " + shared.idPrefix(), context.totalParallelism());
        admin.fence(IntStream.concat(IntStream.range(0, most), restored.stream().mapToInt(Transaction::writer))
                .distinct()
                .mapToObj(shared::transactionalId)
                .toList());
        for (Transaction transaction : restored) {
            if (!wasCommitted(transaction)) {
                sendAgain(transaction, writer);
                commitInPlaceOf(transaction, writer);
            }
            noteCommit(transaction);
        }
        shared.job().setMetadata(ready, context.executionId());
    }

    /** Itself, or the one that an earlier execution has sent in its place. */
    private boolean wasCommitted(Transaction transaction) {
        if (transaction.id().equals(shared.job().note(committedKey(transaction)))) {
            return true;
        }
        Transaction resent =
                shared.job().note(resentKey(transaction)) instanceof byte[] stored ? Transaction.read(stored) : null;
        return isVisible(resent != null && resent.id().equals(transaction.id()) ? resent : transaction);
    }

    /** One record that a consumer may see shows it, so compaction can leave as few as that. */
    private boolean isVisible(Transaction transaction) {
        return !read(transaction, "read_committed", record -> false);
    }

    /** The note comes first, so that an execution which follows a fault here knows where to look. */
    private void commitInPlaceOf(Transaction aborted, TopicWriter writer) {
        writer.flush();
        Transaction resent = writer.openTransaction(aborted.id(), aborted.writer());
        if (resent != null) {
            shared.job().setNote(resentKey(aborted), resent.write());
            writer.commit();
        }
    }

    private void sendAgain(Transaction transaction, TopicWriter writer) {
        long[] countAndChecksum = new long[2];
        read(transaction, "read_uncommitted", record -> {
            countAndChecksum[0]++;
            countAndChecksum[1] += Transaction.checksumOf(record.key(), record.value());
            writer.send(new ProducerRecord<>(
                    record.topic(),
                    record.partition(),
                    record.timestamp(),
                    record.key(),
                    record.value(),
                    record.headers()));
            return true;
        });
        if (countAndChecksum[0] == transaction.size() && countAndChecksum[1] == transaction.checksum()) {
            return;
        }
        String loss = "the topic " + shared.topic() + " no longer has all of the " + transaction.size()
                + " records of the job's last transaction, which may not have been committed";
        if (!shared.job().isForced()) {
            throw new JetException(loss + ". To go on without those that are gone, use 'jetsnake resume --force'");
        }
        shared.job().warn("Going on, although " + loss);
    }

    /** Gives the visitor the transaction's records that are visible, until it returns false. Returns false if it has. */
    private boolean read(
            Transaction transaction, String isolationLevel, Predicate<ConsumerRecord<byte[], byte[]>> visitor) {
        KafkaConsumer<byte[], byte[]> consumer = shared.clients().readerOfOutput(isolationLevel);
        try {
            return transaction.ranges().stream()
                    .collect(Collectors.groupingBy(Transaction.Range::partition))
                    .values()
                    .stream()
                    .allMatch(ranges -> read(consumer, new ArrayDeque<>(ranges), visitor));
        } catch (TopicAuthorizationException e) {
            throw new JetException("the sink has to read the topic " + shared.topic()
                    + " to recover its last transaction. Give its user the right to read that, and resume the job");
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    /** For the ranges of one partition. */
    private boolean read(
            KafkaConsumer<byte[], byte[]> consumer,
            Deque<Transaction.Range> ranges,
            Predicate<ConsumerRecord<byte[], byte[]>> visitor) {
        TopicPartition partition =
                new TopicPartition(shared.topic(), ranges.element().partition());
        long end = ranges.getLast().end();
        long position = ranges.element().start();
        consumer.assign(List.of(partition));
        consumer.seek(partition, position);
        for (long moved = System.nanoTime(); position < end; ) {
            thread.throwIfClosed();
            var records = consumer.poll(POLL);
            for (ConsumerRecord<byte[], byte[]> record : records) {
                while (!ranges.isEmpty() && ranges.element().end() <= record.offset()) {
                    ranges.remove();
                }
                if (!ranges.isEmpty() && ranges.element().start() <= record.offset() && !visitor.test(record)) {
                    return false;
                }
            }
            long reached = positionOf(consumer, partition, position);
            if (reached
                    < position) { // The topic has been cut short or made anew, and the consumer is back at its start.
                break;
            }
            moved = reached > position ? System.nanoTime() : moved;
            position = reached;
            if (System.nanoTime() - moved > MAX_STALL.toNanos()) {
                throw new TimeoutException("The records of the last transaction cannot be read from " + partition
                        + ". The brokers are out of reach, or another producer has an older transaction open.");
            }
        }
        return true;
    }

    private static long positionOf(KafkaConsumer<?, ?> consumer, TopicPartition partition, long otherwise) {
        try {
            return consumer.position(partition, Duration.ZERO);
        } catch (TimeoutException e) {
            return otherwise;
        }
    }

    private String resentKey(Transaction transaction) {
        return shared.keyPrefix() + "resent." + transaction.writer();
    }

    private String committedKey(Transaction transaction) {
        return shared.keyPrefix() + "committed." + transaction.writer();
    }
}
