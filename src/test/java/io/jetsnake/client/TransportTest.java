package io.jetsnake.client;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.client.member.Queues;
import io.jetsnake.support.Jobs;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransportTest {
    /** The member has two processors, as if the process had counted a member too few or too many. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 5})
    void everyItemComesBackWhateverNumberOfMembersTheProcessBelievesIn(int lanes) throws InterruptedException {
        HazelcastInstance member = Jobs.member();
        Leases leases = new Leases(member, "leases" + lanes);
        List<Object> sent = new ArrayList<>(Jobs.numbers(20));
        List<Object> received = new ArrayList<>();
        try (Transport transport =
                new Transport(member, leases, new Queues(leases.named("lanes" + lanes), 2, lanes, 1))) {
            Pipeline pipeline = Pipeline.create();
            transport.writeFrom(transport.readInto(pipeline, "in"), "out");
            Job job = member.getJet().newJob(pipeline);
            for (int i = 0; i < sent.size(); i++) {
                transport.send(i % lanes, List.of(sent.get(i)));
            }
            transport.finish();
            for (List<Object> results; (results = transport.receive(job, 0, 10)) != null; ) {
                received.addAll(results);
            }
        } finally {
            leases.close();
        }
        assertThat(received).containsExactlyInAnyOrderElementsOf(sent);
    }
}
