package payments;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.jetsnake.PythonServiceConfig;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ScoreBatchTest {
    private final HazelcastInstance member = Hazelcast.newHazelcastInstance(isolated());

    @Test
    void everyPaymentIsDescribedWithItsScore() {
        PythonServiceConfig scorer = new PythonServiceConfig()
                .setStandIn((Payment payment) -> new Score(payment.card(), payment.amount(), 1, 0.5, "test"));

        member.getJet().newJob(ScoreBatch.pipeline(scorer)).join();

        assertEquals(
                List.of(
                        "A paid 20.0 (usually 1.0): risk 0.5 by test",
                        "B paid 150.0 (usually 1.0): risk 0.5 by test",
                        "C paid 250.0 (usually 1.0): risk 0.5 by test"),
                member.getList("batch-scores").stream().sorted().toList());
    }

    @AfterEach
    void stop() {
        member.shutdown();
    }

    /** By default a member listens on all interfaces, looks for others on the network, and reports its use. */
    private static Config isolated() {
        Config config = new Config()
                .setClusterName(UUID.randomUUID().toString())
                .setProperty("hazelcast.phone.home.enabled", "false")
                .setProperty("hazelcast.socket.bind.any", "false");
        config.getNetworkConfig().getInterfaces().setEnabled(true).addInterface("127.0.0.1");
        config.getNetworkConfig().getJoin().getAutoDetectionConfig().setEnabled(false);
        config.getNetworkConfig().getJoin().getMulticastConfig().setEnabled(false);
        config.getJetConfig().setEnabled(true).setResourceUploadEnabled(true);
        return config;
    }
}
