package io.jetsnake.cli.options;

import io.jetsnake.client.ClusterChoice;
import io.jetsnake.client.Resources;
import io.jetsnake.client.Session;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which cluster a command talks to. */
public final class ClusterOptions {
    public static final String DEFAULT_NAME = "dev";

    @Option(names = "--cluster", split = ",", paramLabel = "HOST:PORT", description = "Members of the cluster to use.")
    private List<String> addresses = new ArrayList<>();

    @Option(names = "--cluster-name", paramLabel = "NAME", description = "Default: " + DEFAULT_NAME + ".")
    private @Nullable String name;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "A hazelcast-client.yaml or .xml. Default: the JVM's property hazelcast.client.config.")
    private @Nullable Path file;

    public boolean isGiven() {
        return choice().isGiven();
    }

    /** The cluster if one is given, and otherwise an embedded member. */
    public Session connectOrEmbed(Resources resources) throws Exception {
        return isGiven() ? connect(resources) : Session.embedded(resources);
    }

    /** The cluster, by default the one that {@code jetsnake member} starts. */
    public Session connect(Resources resources) throws Exception {
        return Session.connect(choice(), resources);
    }

    /** How a Python program learns of these options. */
    public Map<String, String> asVariables() {
        return Map.of(
                "JETSNAKE_CLUSTER",
                String.join(",", choice().addresses()),
                "JETSNAKE_CLUSTER_NAME",
                Objects.requireNonNullElse(name, ""),
                "JETSNAKE_CLIENT_CONFIG",
                file == null ? "" : file.toAbsolutePath().toString());
    }

    private ClusterChoice choice() {
        return new ClusterChoice(addresses, name, file);
    }
}
