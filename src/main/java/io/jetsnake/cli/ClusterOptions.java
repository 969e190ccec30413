package io.jetsnake.cli;

import static java.util.stream.Collectors.joining;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.core.HazelcastException;
import com.hazelcast.core.HazelcastInstance;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.Option;

/** Which cluster a command talks to. */
public final class ClusterOptions {
    static final String DEFAULT_NAME = "dev";
    static final String LOCAL_MEMBER = Loopback.ADDRESS + ":5701";

    private static final Pattern ADDRESS = Pattern.compile("(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?");
    private static final int CONNECT_MILLIS = 4000;

    @Option(names = "--cluster", split = ",", paramLabel = "HOST:PORT", description = "Members of the cluster to use.")
    private List<String> addresses = new ArrayList<>();

    @Option(names = "--cluster-name", paramLabel = "NAME", description = "Default: " + DEFAULT_NAME + ".")
    private String name = DEFAULT_NAME;

    boolean isGiven() {
        return !addresses.isEmpty();
    }

    /** The cluster if one is given, and otherwise an embedded member. */
    Session connectOrEmbed(Resources resources) throws Exception {
        return isGiven() ? connect(resources) : Session.embedded(resources);
    }

    /** The cluster, by default the one that {@code jetsnake member} starts. */
    Session connect(Resources resources) throws Exception {
        return connect(isGiven() ? addresses : List.of(LOCAL_MEMBER), name, resources);
    }

    public static Session connect(List<String> addresses, String clusterName, Resources resources) throws Exception {
        List<String> targets = addresses.stream().map(ClusterOptions::checked).toList();
        return new Session(
                resources.open(() -> client(clusterName, targets), HazelcastInstance::shutdown), resources, true);
    }

    /** How a Python program learns of these options. */
    Map<String, String> asVariables() {
        return Map.of(
                "JETSNAKE_CLUSTER",
                addresses.stream().map(ClusterOptions::checked).collect(joining(",")),
                "JETSNAKE_CLUSTER_NAME",
                name);
    }

    /** With the default port if it has none, or Hazelcast would try several. */
    static String checked(String address) {
        Matcher parts = ADDRESS.matcher(address.strip());
        int port = !parts.matches() ? 0 : parts.group(1) == null ? 5701 : Integer.parseInt(parts.group(1));
        if (port < 1 || port > 65_535) {
            throw Stop.mistake("'" + address + "' is not an address such as " + LOCAL_MEMBER);
        }
        return parts.group(1) == null ? address.strip() + ":" + port : address.strip();
    }

    static HazelcastInstance client(String clusterName, List<String> addresses) {
        ClientConfig config = new ClientConfig().setClusterName(clusterName);
        config.getNetworkConfig().setAddresses(addresses).setConnectionTimeout(CONNECT_MILLIS);
        config.getNetworkConfig().getAutoDetectionConfig().setEnabled(false);
        config.getConnectionStrategyConfig().getConnectionRetryConfig().setClusterConnectTimeoutMillis(CONNECT_MILLIS);
        // Something that accepts the connection and never answers is otherwise waited for a whole minute.
        config.setProperty("hazelcast.client.heartbeat.timeout", "10000");
        config.setProperty("hazelcast.client.heartbeat.interval", "2000");
        try {
            return HazelcastClient.newHazelcastClient(config);
        } catch (IllegalStateException | HazelcastException e) {
            throw new Stop(
                    Stop.UNREACHABLE,
                    "no member of the cluster '" + clusterName + "' answers at " + String.join(", ", addresses)
                            + ". Check the address, and the name in --cluster-name");
        }
    }
}
