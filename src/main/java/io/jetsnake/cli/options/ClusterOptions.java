package io.jetsnake.cli.options;

import static java.util.stream.Collectors.joining;

import io.jetsnake.client.Addresses;
import io.jetsnake.client.Resources;
import io.jetsnake.client.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** Which cluster a command talks to. */
public final class ClusterOptions {
    public static final String DEFAULT_NAME = "dev";

    @Option(names = "--cluster", split = ",", paramLabel = "HOST:PORT", description = "Members of the cluster to use.")
    private List<String> addresses = new ArrayList<>();

    @Option(names = "--cluster-name", paramLabel = "NAME", description = "Default: " + DEFAULT_NAME + ".")
    private String name = DEFAULT_NAME;

    public boolean isGiven() {
        return !addresses.isEmpty();
    }

    /** The cluster if one is given, and otherwise an embedded member. */
    public Session connectOrEmbed(Resources resources) throws Exception {
        return isGiven() ? connect(resources) : Session.embedded(resources);
    }

    /** The cluster, by default the one that {@code jetsnake member} starts. */
    public Session connect(Resources resources) throws Exception {
        return Session.connect(isGiven() ? addresses : List.of(Addresses.LOCAL_MEMBER), name, resources);
    }

    /** How a Python program learns of these options. */
    public Map<String, String> asVariables() {
        return Map.of(
                "JETSNAKE_CLUSTER",
                addresses.stream().map(Addresses::checked).collect(joining(",")),
                "JETSNAKE_CLUSTER_NAME",
                name);
    }
}
