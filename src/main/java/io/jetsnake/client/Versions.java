package io.jetsnake.client;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.BuildInfoProvider;
import com.hazelcast.version.MemberVersion;
import java.util.Set;

/** Jet sends a job in Java's serialization, so a client can submit only to members whose classes match its own. */
public final class Versions {
    /** The variable in which a user names another jar than the one that we bring. */
    public static final String OWN_JAR = "JETSNAKE_HAZELCAST_JAR";

    private static final Set<String> INTERCHANGEABLE = Set.of("5.6", "5.7");

    private Versions() {}

    static void checkCanSubmitTo(HazelcastInstance cluster) {
        String ours =
                releaseOf(MemberVersion.of(BuildInfoProvider.getBuildInfo().getVersion()));
        Set<String> fitting = INTERCHANGEABLE.contains(ours) ? INTERCHANGEABLE : Set.of(ours);
        for (Member member : cluster.getCluster().getMembers()) {
            if (!fitting.contains(releaseOf(member.getVersion()))) {
                throw new UsageException("the member " + member.getAddress() + " runs Hazelcast " + member.getVersion()
                        + ", and this client has " + ours + ", which submits jobs to "
                        + String.join(" and ", fitting.stream().sorted().toList()) + " only. Set " + OWN_JAR
                        + " to the path of the members' Hazelcast jar. Jetsnake supports 5.5 to 5.7");
            }
        }
    }

    private static String releaseOf(MemberVersion version) {
        return version.getMajor() + "." + version.getMinor();
    }
}
