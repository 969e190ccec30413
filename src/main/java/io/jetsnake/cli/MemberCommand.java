package io.jetsnake.cli;

import com.hazelcast.cluster.Address;
import com.hazelcast.config.Config;
import com.hazelcast.config.NetworkConfig;
import com.hazelcast.config.XmlConfigBuilder;
import com.hazelcast.config.YamlConfigBuilder;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleEvent;
import io.jetsnake.cli.options.ClusterOptions;
import io.jetsnake.client.Addresses;
import io.jetsnake.client.CheckpointFolders;
import io.jetsnake.client.ConfigFiles;
import io.jetsnake.client.Logging;
import io.jetsnake.client.Loopback;
import io.jetsnake.client.Resources;
import io.jetsnake.client.Session;
import io.jetsnake.client.UsageException;
import io.jetsnake.internal.hazelcast.OffloadPool;
import io.jetsnake.internal.hazelcast.UnansweredConnections;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "member", description = "Starts a member that is ready for Python jobs, and runs until it is stopped.")
final class MemberCommand implements Callable<Integer> {
    private static final String PROPERTY = "hazelcast.config";

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description = "A hazelcast.yaml or .xml, in place of the defaults below. Default: the JVM's property "
                    + PROPERTY + ".")
    private @Nullable Path file;

    @Option(names = "--port", paramLabel = "PORT", description = "Default: 5701.")
    private @Nullable Integer port;

    @Option(
            names = "--bind",
            paramLabel = "ADDRESS",
            description = "Default: 127.0.0.1. Whoever can reach the address can run code as you.")
    private @Nullable String address;

    @Option(
            names = "--join",
            split = ",",
            paramLabel = "HOST:PORT",
            description = "The other members, if there are to be any. Give it on the first member too.")
    private List<String> others = new ArrayList<>();

    @Option(
            names = "--cluster-name",
            paramLabel = "NAME",
            description = "Default: " + ClusterOptions.DEFAULT_NAME + ".")
    private @Nullable String name;

    @Option(
            names = "--journal",
            paramLabel = "MAP",
            description = "Gives a map an event journal, for 'run --from-map'. Takes a * wildcard.")
    private List<String> journals = new ArrayList<>();

    @Option(
            names = "--checkpoint-dir",
            paramLabel = "DIRECTORY",
            description =
                    "One that all members share, an s3:// URL, or 'memory'. Default: JETSNAKE_CHECKPOINT_DIR, or else"
                            + " ~/.local/state/jetsnake/checkpoints/CLUSTER.")
    private @Nullable String checkpoints;

    @Option(
            names = "--no-uploads",
            description = "Runs only local: projects under the property jetsnake.project.roots.")
    private boolean noUploads;

    @Option(
            names = "--property",
            paramLabel = "NAME=VALUE",
            description = "A member property, such as jetsnake.python.")
    private Map<String, String> properties = new LinkedHashMap<>();

    @Override
    public Integer call() throws Exception {
        Session.checkPlatform();
        Config config = config();
        OffloadPool.enlarge(config);
        Logging.full();
        UnansweredConnections.keepWritesGoing();
        try (Resources resources = new Resources()) {
            HazelcastInstance member =
                    resources.open(() -> Hazelcast.newHazelcastInstance(config), HazelcastInstance::shutdown);
            UnansweredConnections.closeOn(member);
            CountDownLatch stopped = new CountDownLatch(1);
            member.getLifecycleService().addLifecycleListener(event -> {
                if (event.getState() == LifecycleEvent.LifecycleState.SHUTDOWN) {
                    stopped.countDown();
                }
            });
            if (!noUploads && !config.getJetConfig().isResourceUploadEnabled()) {
                System.err.println(
                        "Only local: projects can run, since the configuration lacks 'resource-upload-enabled: true' under 'jet'");
            }
            Address own = member.getCluster().getLocalMember().getAddress();
            System.out.println("Ready at " + Objects.requireNonNullElse(address, own.getHost()) + ":" + own.getPort()
                    + " in the cluster '" + config.getClusterName() + "'");
            stopped.await();
        }
        return 0;
    }

    private Config config() {
        Config config = withoutFlags().setProperty("hazelcast.shutdownhook.enabled", "false");
        NetworkConfig network = config.getNetworkConfig();
        if (config.getAdvancedNetworkConfig().isEnabled() && (port != null || address != null || !others.isEmpty())) {
            throw new UsageException(
                    "the configuration has advanced-network, so set the port, the address and the members there");
        }
        if (name != null) {
            config.setClusterName(name);
        }
        if (port != null) {
            Addresses.checked(Loopback.ADDRESS + ":" + port);
            network.setPort(port).setPortAutoIncrement(false);
        }
        if (address != null || (file == null && System.getProperty(PROPERTY) == null)) {
            String usable = usableAddress(
                    Objects.requireNonNullElse(address, Loopback.ADDRESS),
                    network.isPortAutoIncrement() ? 0 : network.getPort());
            network.getInterfaces().setEnabled(true).clear().addInterface(usable);
            config.setProperty("hazelcast.socket.bind.any", "false");
        }
        if (!others.isEmpty()) {
            network.getJoin().getMulticastConfig().setEnabled(false);
            config.getNetworkConfig()
                    .getJoin()
                    .getTcpIpConfig()
                    .setEnabled(true)
                    .setMembers(others.stream().map(Addresses::checked).toList());
        }
        config.getJetConfig()
                .setEnabled(true)
                .setResourceUploadEnabled(!noUploads && config.getJetConfig().isResourceUploadEnabled());
        journals.forEach(map -> config.getMapConfig(map).setEventJournalConfig(Loopback.journal()));
        properties.forEach(config::setProperty);
        CheckpointFolders.configure(config, checkpoints);
        return config;
    }

    private Config withoutFlags() {
        if (file != null) {
            return ConfigFiles.read(
                    file, in -> new XmlConfigBuilder(in).build(), in -> new YamlConfigBuilder(in).build());
        }
        if (System.getProperty(PROPERTY) != null) {
            return ConfigFiles.explaining(System.getProperty(PROPERTY), Config::load);
        }
        Config config = Loopback.member().setClusterName(ClusterOptions.DEFAULT_NAME);
        config.getNetworkConfig().setPortAutoIncrement(false);
        return config;
    }

    /** Hazelcast would report a port in use with a stack trace. */
    private static String usableAddress(String address, int port) {
        try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getByName(address))) {
            if (probe.getInetAddress().isAnyLocalAddress()) {
                throw new UsageException(
                        "--bind takes the one address by which others reach this member, not " + address);
            }
            return probe.getInetAddress().getHostAddress();
        } catch (IOException e) {
            throw new UsageException("cannot listen on " + address + ":" + port + ": " + e.getMessage());
        }
    }
}
