package io.jetsnake.client.gateway;

import com.hazelcast.config.Config;
import com.hazelcast.function.FunctionEx;
import io.jetsnake.client.Logging;
import io.jetsnake.client.Loopback;
import io.jetsnake.client.Resources;
import io.jetsnake.client.Session;
import io.jetsnake.client.plan.PlanDocument;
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
        return driver(own -> Session.connect(List.of(addresses.split(",", -1)), clusterName, own));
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
        return Explanations.of(error);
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
