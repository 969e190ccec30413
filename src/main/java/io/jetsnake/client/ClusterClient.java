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

    private final ClusterChoice choice;
    private final String nobodyAnswers;
    private final HazelcastInstance hazelcast;
    private volatile CompletableFuture<Void> connected = new CompletableFuture<>();

    public ClusterClient(ClusterChoice choice) {
        this.choice = choice;
        ClientConfig config = config().addListenerConfig(new ListenerConfig((LifecycleListener) this::follow));
        List<String> addresses = config.getNetworkConfig().getAddresses();
        nobodyAnswers = "no member of the cluster '" + config.getClusterName() + "' answers"
                + (addresses.isEmpty() ? "" : " at " + String.join(", ", addresses));
        config.getConnectionStrategyConfig()
                .setAsyncStart(true)
                .setReconnectMode(ClientConnectionStrategyConfig.ReconnectMode.ASYNC)
                .getConnectionRetryConfig()
                .setClusterConnectTimeoutMillis(Long.MAX_VALUE)
                .setInitialBackoffMillis(200)
                .setMaxBackoffMillis(1000);
        try {
            hazelcast = HazelcastClient.newHazelcastClient(config);
        } catch (IllegalStateException | HazelcastException e) {
            throw new UsageException("cannot make a client with this configuration: " + Failures.describe(e) + ". "
                    + "For a feature of Hazelcast Enterprise, name its jar in " + Versions.OWN_JAR);
        }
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
            throw new UnreachableException(nobodyAnswers + " any more. This connection works again once one is back");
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
        config.getConnectionStrategyConfig()
                .setAsyncStart(false)
                .getConnectionRetryConfig()
                .setClusterConnectTimeoutMillis(0);
        try {
            HazelcastClient.newHazelcastClient(config).shutdown();
        } catch (IllegalStateException | HazelcastException e) {
            throw new UnreachableException(nobodyAnswers + ". Check the address, and the name in --cluster-name"
                    + (choice.hasFile() ? " or in the configuration, and its credentials and TLS settings" : ""));
        }
    }

    private ClientConfig config() {
        ClientConfig config = choice.config().setInstanceName(null);
        // Something that accepts the connection and never answers is otherwise waited for a whole minute.
        config.getProperties().putIfAbsent("hazelcast.client.heartbeat.timeout", "10000");
        config.getProperties().putIfAbsent("hazelcast.client.heartbeat.interval", "2000");
        return config;
    }
}
