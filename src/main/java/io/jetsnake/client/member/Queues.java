package io.jetsnake.client.member;

import com.hazelcast.collection.IQueue;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.map.IMap;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Names the cluster's queues between a process and one of its jobs. A lane is a queue with a processor of its own, so its
 * items keep their order.
 */
public record Queues(Lease lease, int lanesPerMember, int inputLanes, int outputLanes) implements Serializable {
    public IQueue<List<Object>> in(HazelcastInstance hazelcast, int lane) {
        return hazelcast.getQueue(lease.name() + "." + lane + ".in");
    }

    public IQueue<List<Object>> out(HazelcastInstance hazelcast, int lane) {
        return hazelcast.getQueue(lease.name() + "." + lane + ".out");
    }

    public void destroy(HazelcastInstance hazelcast) {
        IntStream.range(0, inputLanes).forEach(lane -> in(hazelcast, lane).destroy());
        IntStream.range(0, outputLanes).forEach(lane -> out(hazelcast, lane).destroy());
        hazelcast.getMap(lease.map()).delete(lease.name());
        hazelcast.getMap(lease.map()).delete(receipt());
    }

    /** The process has read every lane to its end, so the job may end. */
    public void confirmResults(HazelcastInstance hazelcast) {
        hazelcast.getMap(lease.map()).set(receipt(), true);
    }

    boolean areResultsReceived(HazelcastInstance member) {
        return member.getMap(lease.map()).containsKey(receipt());
    }

    private String receipt() {
        return lease.name() + ".received";
    }

    /** For the job. If its process was killed, it cleans up in that one's place, and fails. */
    void checkLease(HazelcastInstance member) {
        if (lease.hasExpired(member)) {
            destroy(member);
            IMap<Object, Object> leases = member.getMap(lease.map());
            if (leases.keySet().isEmpty()) {
                leases.destroy();
            }
            throw new JetException(
                    "the program that started this job has not been heard from for " + Lease.LIFE_SECONDS + " s");
        }
    }
}
