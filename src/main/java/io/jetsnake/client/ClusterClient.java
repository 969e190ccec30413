package io.jetsnake.client;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.ClientConnectionStrategyConfig;
import com.hazelcast.config.ListenerConfig;
import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleEvent;
import com.hazelcast.core.LifecycleListener;
import io.jetsnake.internal.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A client that goes on looking for its cluster for as long as that is away. Meanwhile every call fails at once, so that
 * nothing waits without a bound.
 */
public final class ClusterClient {
    private static final Duration CONNECT_WAIT = Duration.ofSeconds(4);
    /** For a cluster that has been seen to answer. */
    private static final Duration RECONNECT_WAIT = Duration.ofSeconds(15);

    private final String clusterName;
    private final List<String> addresses;
    private final HazelcastInstance hazelcast;
    private volatile CompletableFuture<Void> connected = new CompletableFuture<>();

    public ClusterClient(String clusterName, List<String> addresses) {
        this.clusterName = clusterName;
        this.addresses = addresses.stream().map(Addresses::checked).toList();
        ClientConfig config = config().addListenerConfig(new ListenerConfig((LifecycleListener) this::follow));
        config.getConnectionStrategyConfig()
                .setAsyncStart(true)
                .setReconnectMode(ClientConnectionStrategyConfig.ReconnectMode.ASYNC)
                .getConnectionRetryConfig()
                .setClusterConnectTimeoutMillis(Long.MAX_VALUE)
                .setInitialBackoffMillis(200)
                .setMaxBackoffMillis(1000);
        hazelcast = HazelcastClient.newHazelcastClient(config);
        try {
            if (!Deadline.isDoneWithin(connected, CONNECT_WAIT)) {
                tryOnce();
                awaitConnection();
            }
        } catch (RuntimeException e) {
            hazelcast.shutdown();
            throw e;
        }
    }

    public HazelcastInstance hazelcast() {
        return hazelcast;
    }

    void awaitConnection() {
        if (!Deadline.isDoneWithin(connected, RECONNECT_WAIT)) {
            throw new UnreachableException(nobodyAnswers() + " any more. This connection works again once one is back");
        }
    }

    private void follow(LifecycleEvent event) {
        if (event.getState() == LifecycleEvent.LifecycleState.CLIENT_CONNECTED) {
            connected.complete(null);
        } else if (event.getState() == LifecycleEvent.LifecycleState.CLIENT_DISCONNECTED && connected.isDone()) {
            connected = new CompletableFuture<>();
        }
    }

    /** Tells a wrong address from a slow machine. */
    private void tryOnce() {
        ClientConfig config = config();
        config.getConnectionStrategyConfig().getConnectionRetryConfig().setClusterConnectTimeoutMillis(0);
        try {
            HazelcastClient.newHazelcastClient(config).shutdown();
        } catch (IllegalStateException | HazelcastException e) {
            throw new UnreachableException(nobodyAnswers() + ". Check the address, and the name in --cluster-name");
        }
    }

    private ClientConfig config() {
        ClientConfig config = new ClientConfig().setClusterName(clusterName);
        config.getNetworkConfig().setAddresses(addresses).setConnectionTimeout((int) CONNECT_WAIT.toMillis());
        config.getNetworkConfig().getAutoDetectionConfig().setEnabled(false);
        // Something that accepts the connection and never answers is otherwise waited for a whole minute.
        config.setProperty("hazelcast.client.heartbeat.timeout", "10000");
        config.setProperty("hazelcast.client.heartbeat.interval", "2000");
        return config;
    }

    private String nobodyAnswers() {
        return "no member of the cluster '" + clusterName + "' answers at " + String.join(", ", addresses);
    }
}
