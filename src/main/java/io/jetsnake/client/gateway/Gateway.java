package io.jetsnake.client.gateway;

import com.hazelcast.config.Config;
import com.hazelcast.function.FunctionEx;
import io.jetsnake.client.ClusterChoice;
import io.jetsnake.client.Failures;
import io.jetsnake.client.Logging;
import io.jetsnake.client.Loopback;
import io.jetsnake.client.Resources;
import io.jetsnake.client.Session;
import io.jetsnake.client.plan.PlanDocument;
import java.nio.file.Path;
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
                .javaAddress(DataSocket.loopback())
                .javaPort(0)
                .authToken(secret)
                .build();
        server.start();
    }

    public static Gateway start(Resources resources) throws Exception {
        Resources own = resources.open(Resources::nested, Resources::close);
        return own.open(() -> new Gateway(own), gateway -> gateway.server.shutdown());
    }

    /** Its workers use this interpreter, unless the JVM's settings or a step's name another. */
    private Driver embed(String python) throws Exception {
        Config config = Loopback.member();
        if (System.getProperty("jetsnake.python") == null && System.getenv("JETSNAKE_PYTHON") == null) {
            config.setProperty("jetsnake.python", python);
        }
        config.getMapConfig("default").setEventJournalConfig(Loopback.journal());
        return driver(own -> Session.embedded(config, own));
    }

    /** Starts a member unless a cluster is named. Addresses are separated by commas, and what is not given is empty. */
    public Driver connect(String addresses, String clusterName, String file, String python) throws Exception {
        ClusterChoice cluster = new ClusterChoice(
                addresses.isEmpty() ? List.of() : List.of(addresses.split(",", -1)),
                clusterName.isEmpty() ? null : clusterName,
                file.isEmpty() ? null : Path.of(file));
        return cluster.isGiven() ? driver(own -> Session.connect(cluster, own)) : embed(python);
    }

    /** Has the workers' output printed too. */
    public void beVerbose() {
        Logging.verbose();
    }

    /** The module and the function of the handler that the step's settings name, on two lines. Throws if they are wrong. */
    public String check(byte[] document) {
        return String.join("\n", PlanDocument.check(document));
    }

    public String explain(Throwable error) {
        return Failures.forPython(error);
    }

    public int port() {
        return server.getListeningPort();
    }

    public String secret() {
        return secret;
    }

    private Driver driver(FunctionEx<Resources, Session> opener) throws Exception {
        Resources own = resources.open(Resources::nested, Resources::close);
        try {
            return new Driver(opener.applyEx(own), secret);
        } catch (Exception e) {
            own.close();
            throw e;
        }
    }
}
