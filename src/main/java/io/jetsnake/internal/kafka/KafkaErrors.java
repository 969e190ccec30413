package io.jetsnake.internal.kafka;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.RestartableException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidPidMappingException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.OutOfOrderSequenceException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TransactionAbortableException;

/**
 * Decides what an error of Kafka's client does to the job. Its exceptions hold none of Kafka's, since other members read them
 * without the job's class loader.
 *
 * @param action such as "read payments on the Kafka brokers localhost:9092"
 * @param mayRestart whether a restart would lose nothing
 * @param mask hides secrets
 */
record KafkaErrors(String action, boolean mayRestart, UnaryOperator<String> mask) {
    /** For one try at reaching the brokers when a job first starts. */
    static final Duration ATTEMPT = Duration.ofMillis(1500);

    private static final int ATTEMPTS = 10;
    private static final int MAX_ATTEMPTS = 80;

    /** After these, the transaction is gone, and a new producer can write its records again. */
    private static final List<Class<?>> LOST_TRANSACTION = List.of(
            ProducerFencedException.class,
            InvalidProducerEpochException.class,
            InvalidPidMappingException.class,
            InvalidTxnStateException.class,
            OutOfOrderSequenceException.class,
            TransactionAbortableException.class);

    RuntimeException of(RuntimeException error) {
        List<Throwable> causes = Stream.<Throwable>iterate(error, Objects::nonNull, Throwable::getCause)
                .toList();
        if (causes.stream().noneMatch(KafkaException.class::isInstance)) {
            return error;
        }
        Throwable root = causes.get(causes.size() - 1);
        String message = "cannot " + action + ": "
                + mask.apply(Objects.requireNonNullElseGet(root.getMessage(), root::toString));
        if (mayRestart && causes.stream().anyMatch(RetriableException.class::isInstance)) {
            // This cause has the job restart for as long as the outage lasts.
            return new RestartableException(new java.util.concurrent.TimeoutException(message));
        }
        if (mayRestart
                && causes.stream()
                        .anyMatch(cause -> LOST_TRANSACTION.stream().anyMatch(type -> type.isInstance(cause)))) {
            return new RestartableException(
                    message + " (The transaction has expired, or another job has this one's name.)");
        }
        return new JetException(
                root instanceof RecordTooLargeException
                        ? message + " Raise the topic's max.message.bytes, or write smaller records"
                        : message);
    }

    /**
     * For a job's first start, when brokers that do not answer are more likely a mistake than an outage. An attempt during
     * which this JVM has loaded classes does not count, since a busy member takes long to fetch those of the client.
     *
     * @param question what to ask the user if all attempts time out
     */
    <T> T atFirstStart(Supplier<T> attempt, String question) {
        for (int tried = 1, counted = 0; ; tried++) {
            long loaded = ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
            try {
                return attempt.get();
            } catch (TimeoutException e) {
                counted += loaded == ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount() ? 1 : 0;
                if (counted == ATTEMPTS || tried == MAX_ATTEMPTS) {
                    throw new JetException("cannot " + action + ": they have not answered for "
                            + ATTEMPT.multipliedBy(tried).toSeconds() + " s. " + question);
                }
            }
        }
    }
}
