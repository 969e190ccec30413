package io.jetsnake.internal.kafka;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps asking the brokers which partitions a source's topics have and, for event time, where they end. A consumer cannot tell
 * either: it answers from its cache during an outage, and does not see open transactions. Any thread may use it, and none waits.
 */
final class TopicWatch implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 5000;
    private static final Duration INTERVAL = Duration.ofSeconds(5);
    private static final Duration INTERVAL_WITH_ENDS = Duration.ofMillis(200);

    /** The partitions, and when the brokers listed them. */
    record Listing(List<TopicPartition> partitions, long nanos) {}

    /** Past the records of open transactions too. A partition whose leader did not answer has none. */
    record Ends(Map<TopicPartition, Long> offsets, long askedNanos) {}

    private final Clients clients;
    private final List<String> topics;
    private final boolean wantsEnds;
    private @Nullable Admin admin;
    private CompletableFuture<?> listed = CompletableFuture.completedFuture(null);
    private CompletableFuture<?> ended = CompletableFuture.completedFuture(null);
    private long due;
    private boolean isClosed;
    private volatile @Nullable Listing listing;
    private volatile @Nullable Ends ends;
    private volatile @Nullable KafkaException refusal;

    TopicWatch(Clients clients, List<String> topics, boolean wantsEnds) {
        this.clients = clients;
        this.topics = topics;
        this.wantsEnds = wantsEnds;
        this.due = System.nanoTime() + (wantsEnds ? 0 : INTERVAL.toNanos() / 5);
    }

    @Nullable
    Listing listing() {
        return listing;
    }

    @Nullable
    Ends ends() {
        return ends;
    }

    /** Asks again if that is due. A question that fails leaves the last answer. This throws if asking again cannot help. */
    synchronized void refresh() {
        long now = System.nanoTime();
        if (isClosed || now - due < 0) {
            return;
        }
        due = now + (wantsEnds ? INTERVAL_WITH_ENDS : INTERVAL).toNanos();
        KafkaException last = refusal;
        if (last != null && wantsEnds) { // The source reads nothing meanwhile, so its consumer would not tell.
            if (!(last instanceof RetriableException)) {
                throw last;
            }
            clients.warnNowAndThen(
                    "Waiting for the brokers to list the partitions of " + topics + ": " + last.getMessage());
        }
        admin = admin == null ? clients.admin() : admin;
        if (listed.isDone()) {
            listed = admin.describeTopics(topics, new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
                    .allTopicNames()
                    .toCompletionStage()
                    .whenComplete((found, error) -> {
                        listing = found == null ? listing : new Listing(partitionsOf(found), System.nanoTime());
                        refusal = (error instanceof CompletionException ? error.getCause() : error)
                                        instanceof KafkaException own
                                ? own
                                : null;
                    })
                    .toCompletableFuture();
        }
        Listing known = listing;
        if (wantsEnds && known != null && ended.isDone()) {
            ended = askForEnds(admin, known.partitions, now);
        }
    }

    @Override
    public synchronized void close() {
        isClosed = true;
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
    }

    private CompletableFuture<?> askForEnds(Admin asked, List<TopicPartition> partitions, long now) {
        ListOffsetsResult result = asked.listOffsets(
                partitions.stream().collect(Collectors.toMap(id -> id, id -> OffsetSpec.latest())),
                new ListOffsetsOptions(IsolationLevel.READ_UNCOMMITTED).timeoutMs(TIMEOUT_MILLIS));
        Map<TopicPartition, Long> offsets = new ConcurrentHashMap<>();
        return CompletableFuture.allOf(partitions.stream()
                        .map(id -> result.partitionResult(id)
                                .toCompletionStage()
                                .thenAccept(end -> offsets.put(id, end.offset())))
                        .map(CompletionStage::toCompletableFuture)
                        .toArray(CompletableFuture<?>[]::new))
                .whenComplete((unused, error) -> ends = new Ends(offsets, now));
    }

    private static List<TopicPartition> partitionsOf(Map<String, TopicDescription> topics) {
        return topics.values().stream()
                .flatMap(topic ->
                        topic.partitions().stream().map(info -> new TopicPartition(topic.name(), info.partition())))
                .toList();
    }
}
