package io.jetsnake.cli;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.OutOfMemoryHandler;

/**
 * Ends the JVM when one of Hazelcast's threads has run out of memory. Hazelcast would try to shut down in order, which leaves
 * a process that neither answers nor exits.
 */
final class ExitOnOutOfMemory extends OutOfMemoryHandler {
    /** The JVM's own code for {@code -XX:+ExitOnOutOfMemoryError}. */
    private static final int EXIT_CODE = 3;

    @Override
    public void onOutOfMemory(OutOfMemoryError error, HazelcastInstance[] members) {
        try {
            System.err.println("jetsnake: the JVM has run out of memory. Give it more with -Xmx in JAVA_OPTS");
        } finally {
            Runtime.getRuntime().halt(EXIT_CODE);
        }
    }
}
