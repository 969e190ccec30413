package io.jetsnake.client.member;

import com.hazelcast.jet.core.Processor;
import java.util.Map;

/** What the Kafka jar of release 0.1.0 implements. Its jobs keep that jar, since only it can read their snapshots. */
public interface Kafka$Connector {
    Map<String, Long> survey(Kafka.Topics topics, boolean writes);

    Processor reader(Kafka.Topics topics, Map<String, Long> ends);

    Processor writer(Kafka.Topics topics, Map<String, Long> batching);
}
