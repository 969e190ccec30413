package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import io.jetsnake.client.Loopback;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Ports;
import io.jetsnake.support.WithProject;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TwoMembersTest extends WithProject {
    @Test
    void scriptsRunOnceOnEachMemberAndRebalancingReachesBoth() {
        List<Integer> ports = Ports.free(2);
        List<HazelcastInstance> members = new ArrayList<>();
        try {
            for (int port : ports) {
                Config config = Loopback.member().setClusterName(temporary.toString());
                members.add(Hazelcast.newHazelcastInstance(Ports.joining(config, port, ports)));
            }
            project.file("init.sh", "pwd >> $OUT/init").file("cleanup.sh", "pwd >> $OUT/cleanup");
            var python = Jobs.workers(project.each("os.getcwd()"), 2);
            List<String> directories =
                    Jobs.run(members.get(1), Jobs.numbers(1000), stage -> python.apply(stage.rebalance(item -> item)));

            assertThat(directories).hasSize(1000);
            assertThat(directories.stream().distinct())
                    .hasSize(2)
                    .containsExactlyInAnyOrderElementsOf(project.evidence("init"))
                    .containsExactlyInAnyOrderElementsOf(project.evidence("cleanup"));
        } finally {
            members.forEach(member -> member.getLifecycleService().terminate());
        }
    }
}
