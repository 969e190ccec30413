package io.jetsnake.client;

import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.config.XmlClientConfigBuilder;
import com.hazelcast.client.config.YamlClientConfigBuilder;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which cluster a user has asked for. The addresses and the name, where given, take the place of the file's.
 *
 * @param file a configuration of Hazelcast's client; without one, Hazelcast's own property may name one
 */
public record ClusterChoice(
        List<String> addresses,
        @Nullable String name,
        @Nullable Path file) {
    private static final String PROPERTY = "hazelcast.client.config";
    private static final int CONNECT_MILLIS = 4000;

    public ClusterChoice {
        addresses = addresses.stream().map(Addresses::checked).toList();
    }

    public boolean isGiven() {
        return !addresses.isEmpty() || hasFile();
    }

    /** A new one each time. With nothing given, it is for the member that {@code jetsnake member} starts. */
    ClientConfig config() {
        ClientConfig config = file != null
                ? ConfigFiles.read(
                        file,
                        in -> new XmlClientConfigBuilder(in).build(),
                        in -> new YamlClientConfigBuilder(in).build())
                : hasFile() ? ConfigFiles.explaining(System.getProperty(PROPERTY), ClientConfig::load) : silent();
        if (!addresses.isEmpty()) {
            config.getNetworkConfig().setAddresses(addresses);
        }
        return name == null ? config : config.setClusterName(name);
    }

    boolean hasFile() {
        return file != null || System.getProperty(PROPERTY) != null;
    }

    private static ClientConfig silent() {
        ClientConfig config = new ClientConfig();
        config.getNetworkConfig().addAddress(Addresses.LOCAL_MEMBER).setConnectionTimeout(CONNECT_MILLIS);
        config.getNetworkConfig().getAutoDetectionConfig().setEnabled(false);
        return config;
    }
}
