package io.jetsnake.client.member;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.jet.JobMetadata;
import java.io.Serial;
import java.util.Collection;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A Kafka source or sink as release 0.1.0 stored it. */
final class Kafka$End implements ProcessorSupplier {
    @Serial
    private static final long serialVersionUID = 1L;

    private final Kafka.Topics topics;
    private final boolean writes;
    private transient @Nullable Supplier<Processor> processors;

    Kafka$End(Kafka.Topics topics, boolean writes) {
        this.topics = topics;
        this.writes = writes;
    }

    @Override
    public void init(Context context) throws ReflectiveOperationException {
        var connector = (Kafka$Connector) Kafka.load("io.jetsnake.client.kafka.KafkaConnector", context);
        Map<String, Long> found =
                JobMetadata.computeIfAbsent(context, topics.notes(), () -> connector.survey(topics, writes));
        processors = () -> writes ? connector.writer(topics, found) : connector.reader(topics, found);
    }

    @Override
    public Collection<? extends Processor> get(int count) {
        return Stream.generate(requireNonNull(processors)).limit(count).toList();
    }
}
