package io.jetsnake.cli;

import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleEvent;
import io.jetsnake.cli.options.ClusterOptions;
import io.jetsnake.client.Addresses;
import io.jetsnake.client.Logging;
import io.jetsnake.client.Loopback;
import io.jetsnake.client.Resources;
import io.jetsnake.client.UsageException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "member", description = "Starts a member that is ready for Python jobs, and runs until it is stopped.")
final class MemberCommand implements Callable<Integer> {
    @Option(names = "--port", paramLabel = "PORT", description = "Default: 5701.")
    private int port = 5701;

    @Option(
            names = "--bind",
            paramLabel = "ADDRESS",
            description = "Default: 127.0.0.1. Whoever can reach the address can run code as you.")
    private String address = Loopback.ADDRESS;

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
    private String name = ClusterOptions.DEFAULT_NAME;

    @Option(
            names = "--journal",
            paramLabel = "MAP",
            description = "Gives a map an event journal, for 'run --from-map'. Takes a * wildcard.")
    private List<String> journals = new ArrayList<>();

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
        Config config = config();
        Logging.full();
        try (Resources resources = new Resources()) {
            HazelcastInstance member =
                    resources.open(() -> Hazelcast.newHazelcastInstance(config), HazelcastInstance::shutdown);
            CountDownLatch stopped = new CountDownLatch(1);
            member.getLifecycleService().addLifecycleListener(event -> {
                if (event.getState() == LifecycleEvent.LifecycleState.SHUTDOWN) {
                    stopped.countDown();
                }
            });
            System.out.println("Ready at " + address + ":" + port + " in the cluster '" + name + "'");
            stopped.await();
        }
        return 0;
    }

    private Config config() {
        Config config = Loopback.member().setClusterName(name).setProperty("hazelcast.shutdownhook.enabled", "false");
        config.getNetworkConfig().setPort(port).setPortAutoIncrement(false);
        config.getNetworkConfig().getInterfaces().clear().addInterface(usableAddress());
        if (!others.isEmpty()) {
            config.getNetworkConfig()
                    .getJoin()
                    .getTcpIpConfig()
                    .setEnabled(true)
                    .setMembers(others.stream().map(Addresses::checked).toList());
        }
        config.getJetConfig().setResourceUploadEnabled(!noUploads);
        journals.forEach(map -> config.getMapConfig(map).setEventJournalConfig(Loopback.journal()));
        properties.forEach(config::setProperty);
        return config;
    }

    /** Hazelcast would report a port in use with a stack trace. */
    private String usableAddress() {
        Addresses.checked(Loopback.ADDRESS + ":" + port);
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
