package io.jetsnake.client.member;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.hazelcast.core.HazelcastInstance;
import java.io.Serializable;

/**
 * Ties a job to the process that started it: an entry that expires unless that process renews it.
 *
 * @param map holds all of the process's leases
 */
public record Lease(String map, String name) implements Serializable {
    public static final int RENEW_SECONDS = 5;
    static final int LIFE_SECONDS = 60;

    public void renew(HazelcastInstance hazelcast) {
        hazelcast.getMap(map).set(name, true, LIFE_SECONDS, SECONDS);
    }

    boolean hasExpired(HazelcastInstance hazelcast) {
        return !hazelcast.getMap(map).containsKey(name);
    }
}
