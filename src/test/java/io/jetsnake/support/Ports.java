package io.jetsnake.support;

import com.hazelcast.config.Config;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.stream.Stream;

public final class Ports {
    private Ports() {}

    public static List<Integer> free(int count) {
        return Stream.generate(Ports::free).distinct().limit(count).toList();
    }

    /** Has a member listen on one loopback port, and look for the others on theirs. */
    public static Config joining(Config config, int port, List<Integer> all) {
        config.getNetworkConfig().setPort(port).setPortAutoIncrement(false);
        config.getNetworkConfig()
                .getJoin()
                .getTcpIpConfig()
                .setEnabled(true)
                .setConnectionTimeoutSeconds(1)
                .setMembers(all.stream().map(other -> "127.0.0.1:" + other).toList());
        return config;
    }

    private static int free() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
