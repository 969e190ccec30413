package io.jetsnake.client;

import com.hazelcast.config.Config;
import com.hazelcast.config.EventJournalConfig;
import com.hazelcast.config.JoinConfig;
import java.util.UUID;

/** Hazelcast's defaults probe cloud metadata addresses, use multicast and phone home. These settings do none of it. */
public final class Loopback {
    public static final String ADDRESS = "127.0.0.1";

    private Loopback() {}

    /** A member that listens on loopback only, joins nobody, and accepts Python jobs. */
    public static Config member() {
        Config config = new Config()
                .setClusterName("jetsnake-" + UUID.randomUUID())
                .setProperty("hazelcast.phone.home.enabled", "false")
                .setProperty("hazelcast.socket.bind.any", "false")
                .setProperty("hazelcast.wait.seconds.before.join", "0");
        config.getNetworkConfig().getInterfaces().setEnabled(true).addInterface(ADDRESS);
        JoinConfig join = config.getNetworkConfig().getJoin();
        join.getAutoDetectionConfig().setEnabled(false);
        join.getMulticastConfig().setEnabled(false);
        config.getJetConfig().setEnabled(true).setResourceUploadEnabled(true);
        return config;
    }

    /** The capacity is shared among a map's partitions. Hazelcast's 10,000 would lose updates during a job's restart. */
    public static EventJournalConfig journal() {
        return new EventJournalConfig().setEnabled(true).setCapacity(1_000_000);
    }
}
