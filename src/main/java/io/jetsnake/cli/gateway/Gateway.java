package io.jetsnake.cli.gateway;

import com.hazelcast.client.HazelcastClientNotActiveException;
import com.hazelcast.config.Config;
import com.hazelcast.function.FunctionEx;
import io.jetsnake.cli.ClusterOptions;
import io.jetsnake.cli.Logging;
import io.jetsnake.cli.Loopback;
import io.jetsnake.cli.Main;
import io.jetsnake.cli.Resources;
import io.jetsnake.cli.Session;
import io.jetsnake.cli.Stop;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import py4j.GatewayServer;

/** The Py4J server, and the object that Python finds behind it. It listens on loopback, for those who have its secret. */
public final class Gateway {
    private final String secret;
    private final Resources resources;
    private final GatewayServer server;

    private Gateway(Resources resources) {
        byte[] random = new byte[32];
        new SecureRandom().nextBytes(random);
        this.secret = HexFormat.of().formatHex(random);
        this.resources = resources;
        this.server = new GatewayServer.GatewayServerBuilder(this)
                .javaAddress(loopback())
                .javaPort(0)
                .authToken(secret)
                .build();
        server.start();
    }

    static Gateway start(Resources resources) throws Exception {
        Resources own = resources.open(Resources::nested, Resources::close);
        return own.open(() -> new Gateway(own), gateway -> gateway.server.shutdown());
    }

    /** Starts a member whose workers use this interpreter, unless the JVM's settings or a step's name another. */
    public Driver embed(String python) throws Exception {
        Config config = Loopback.member();
        if (System.getProperty("jetsnake.python") == null && System.getenv("JETSNAKE_PYTHON") == null) {
            config.setProperty("jetsnake.python", python);
        }
        config.getMapConfig("default").setEventJournalConfig(Loopback.journal());
        return driver(own -> Session.embedded(config, own));
    }

    /** Connects to addresses that are separated by commas. */
    public Driver connect(String addresses, String clusterName) throws Exception {
        return driver(own -> ClusterOptions.connect(List.of(addresses.split(",", -1)), clusterName, own));
    }

    /** Has the workers' output printed too. */
    public void beVerbose() {
        Logging.verbose();
    }

    /** The kind of a failure, a line break, and its message for a person. */
    public String explain(Throwable error) {
        boolean mistake = error instanceof IllegalArgumentException
                || (error instanceof Stop stop && stop.code() == Stop.MISTAKE);
        boolean unreachable = error instanceof HazelcastClientNotActiveException
                || (error instanceof Stop stop && stop.code() == Stop.UNREACHABLE);
        return (mistake ? "mistake" : unreachable ? "unreachable" : "failure") + "\n" + Main.reasonOf(error);
    }

    int port() {
        return server.getListeningPort();
    }

    String secret() {
        return secret;
    }

    @SuppressWarnings("AddressSelection") // Python connects to this one, whichever the JVM prefers.
    static InetAddress loopback() {
        return new InetSocketAddress(Loopback.ADDRESS, 0).getAddress();
    }

    private Driver driver(FunctionEx<Resources, Session> opener) throws Exception {
        Resources own = resources.open(Resources::nested, Resources::close);
        try {
            return new Driver(opener.applyEx(own), this);
        } catch (Exception e) {
            own.close();
            throw e;
        }
    }
}
