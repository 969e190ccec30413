package io.jetsnake.example;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.PythonResult;
import io.jetsnake.example.ScoreFlowers.Flower;
import io.jetsnake.example.ScoreFlowers.Score;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Waiting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ScoreFlowersIT {
    @Test
    void goodRecordsAreScoredWithTheirFeatureAndBadOnesGoToTheSecondSink() {
        HazelcastInstance member = Jobs.newMember(true);
        try {
            member.getMap("petal-widths").putAll(Map.of(0, 0.2, 1, 2.2, 3, 1.3));
            Job job = member.getJet()
                    .newJob(ScoreFlowers.pipeline(
                            TestSources.itemStream(100, (time, sequence) -> flower((int) sequence % 4))));
            Map<Integer, Score> scores = member.getMap("scores");
            List<PythonResult<Flower, Score>> deadLetters = member.getList("dead-letters");
            Waiting.await()
                    .atMost(Duration.ofMinutes(4))
                    .until(() -> job.getFuture().isDone()
                            || (scores.size() >= 2
                                    && deadLetters.stream()
                                                    .map(PythonResult::input)
                                                    .distinct()
                                                    .count()
                                            >= 2));
            Jobs.cancel(job);

            assertThat(scores.keySet()).containsOnly(0, 1);
            assertThat(scores.get(0).species()).isEqualTo("setosa");
            assertThat(scores.get(1).species()).isEqualTo("virginica");
            assertThat(scores.get(1).confidence()).isBetween(0.5, 1.0);
            assertThat(new ArrayList<>(deadLetters))
                    .map(letter -> letter.input().id() + " " + letter.error().type())
                    .containsOnly("2 LookupError", "3 ValueError");
        } finally {
            member.shutdown();
        }
    }

    private static Flower flower(int id) {
        return id == 0
                ? new Flower(0, 5.1, 3.5, 1.4)
                : new Flower(id, 6.9, 3.1, id == 3 ? Double.POSITIVE_INFINITY : 5.8);
    }
}
