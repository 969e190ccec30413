package io.jetsnake.internal.hazelcast;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.internal.server.ServerConnection;
import com.hazelcast.jet.impl.util.Util;
import com.hazelcast.spi.impl.NodeEngine;

/**
 * Keeps a member that stands still from splitting the rest of its cluster.
 *
 * <p>Its kernel still accepts connections. One of Hazelcast's output threads then spins for as long as such a connection
 * awaits its first answer, and no longer polls its selector. Any other connection of that thread stalls, with its
 * heartbeats, until the healthy members give each other up.
 */
public final class UnansweredConnections {
    private static final long PATIENCE_MILLIS = 5000;

    private UnansweredConnections() {}

    /** For before a member starts. Writes then reach the thread as tasks, which it still runs. */
    public static void keepWritesGoing() {
        System.getProperties().putIfAbsent("hazelcast.io.selectionKeyWakeupEnabled", "false");
    }

    /** A write that has filled its socket's buffer needs the selector all the same. This ends with the member. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public static void closeOn(HazelcastInstance member) {
        NodeEngine engine = Util.getNodeEngine(member);
        engine.getExecutionService().scheduleWithRepetition(() -> closeOverdue(engine), 1, 1, SECONDS);
    }

    private static void closeOverdue(NodeEngine engine) {
        for (ServerConnection connection : engine.getNode().getServer().getConnections()) {
            boolean isOutgoing = connection.getRemoteAddress() != null;
            if (isOutgoing
                    && connection.lastReadTimeMillis() < 0
                    && System.currentTimeMillis() - connection.getStartTime() > PATIENCE_MILLIS) {
                connection.close("The other side has not answered", null);
            }
        }
    }
}
