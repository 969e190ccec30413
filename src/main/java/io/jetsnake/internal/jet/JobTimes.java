package io.jetsnake.internal.jet;

import com.hazelcast.core.HazelcastInstance;
import java.util.Map;

/** What Jet's public interface does not tell of jobs. */
public final class JobTimes {
    private JobTimes() {}

    /** When each job that has ended did so, in milliseconds of the epoch, by its id. */
    public static Map<Long, Long> completions(HazelcastInstance client) {
        return JetInternals.completionTimes(client);
    }
}
