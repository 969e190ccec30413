package io.jetsnake.cli.remote;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.hazelcast.collection.IQueue;
import com.hazelcast.core.DistributedObject;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.map.IMap;
import java.io.Serializable;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Ties jobs and objects in the cluster to the process that made them. The objects' names start with the lease's. If the
 * process is killed, its jobs find the lease expired, destroy the objects and end.
 */
public record Lease(String name) implements Serializable {
    public static final int RENEW_SECONDS = 5;

    private static final int LIFE_SECONDS = 60;

    public static void destroyAll(HazelcastInstance hazelcast, String prefix) {
        hazelcast.getDistributedObjects().stream()
                .filter(object -> object.getName().startsWith(prefix))
                .forEach(DistributedObject::destroy);
    }

    public void renew(HazelcastInstance hazelcast) {
        hazelcast.getMap(name + ".lease").set(name, true, LIFE_SECONDS, SECONDS);
    }

    /** Where jobs leave what their owner checks their queues against. */
    IMap<String, Long> counts(HazelcastInstance hazelcast) {
        return hazelcast.getMap(name + ".counts");
    }

    <T> IQueue<T> queue(HazelcastInstance hazelcast, String suffix) {
        return hazelcast.getQueue(name + "." + suffix);
    }

    /** The queue's next element, or null if none comes within a moment. */
    <T> @Nullable T poll(HazelcastInstance member, IQueue<T> queue) {
        try {
            T next = queue.poll(100, MILLISECONDS);
            if (next == null) {
                check(member);
            }
            return next;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
    }

    void check(HazelcastInstance member) {
        if (!member.getMap(name + ".lease").containsKey(name)) {
            destroyAll(member, name);
            throw new JetException(
                    "the program that started this job has not been heard from for " + LIFE_SECONDS + " s");
        }
    }
}
