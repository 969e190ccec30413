package io.jetsnake.client;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.hazelcast.core.HazelcastInstance;
import io.jetsnake.client.member.Lease;
import io.jetsnake.client.member.Queues;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** Renews a session's leases, and removes what each has covered once it is given up. */
final class Leases {
    private final HazelcastInstance hazelcast;
    /** Keeps the map from being empty, which is how a job tells that it may destroy that too. */
    private final Lease own;

    private final Set<Queues> held = new HashSet<>();
    /** Given up while the cluster was away. */
    private final Set<Queues> leftOver = new HashSet<>();

    private @Nullable ScheduledExecutorService timer;

    Leases(HazelcastInstance hazelcast, String map) {
        this.hazelcast = hazelcast;
        this.own = new Lease(map, "session");
    }

    Lease named(String name) {
        return new Lease(own.map(), name);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    synchronized void hold(Queues queues) {
        if (timer == null) {
            timer = Executors.newSingleThreadScheduledExecutor();
            timer.scheduleWithFixedDelay(this::renew, Lease.RENEW_SECONDS, Lease.RENEW_SECONDS, SECONDS);
            own.renew(hazelcast);
        }
        queues.lease().renew(hazelcast);
        held.add(queues);
    }

    synchronized void release(Queues queues) {
        if (held.remove(queues)) {
            leftOver.add(queues);
            whileConnected(this::destroyLeftOver);
        }
    }

    /** By name, because a client cannot list the objects of a cluster that has a JCache cache. */
    synchronized void close() {
        if (timer != null) {
            timer.shutdownNow();
            leftOver.addAll(held);
            held.clear();
            whileConnected(() -> {
                destroyLeftOver();
                hazelcast.getMap(own.map()).destroy();
            });
        }
    }

    private synchronized void renew() {
        if (!requireNonNull(timer).isShutdown()) {
            whileConnected(() -> {
                own.renew(hazelcast);
                held.forEach(queues -> queues.lease().renew(hazelcast));
                destroyLeftOver();
            });
        }
    }

    private void destroyLeftOver() {
        for (Queues queues : List.copyOf(leftOver)) {
            queues.destroy(hazelcast);
            leftOver.remove(queues);
        }
    }

    /** An exception would end the renewals for good, though the cluster may be back for the next. */
    private static void whileConnected(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            if (!Failures.isClusterLost(e)) {
                System.err.println("jetsnake: the cluster does not answer: " + Failures.describe(e));
            }
        }
    }
}
