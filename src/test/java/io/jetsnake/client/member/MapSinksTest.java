package io.jetsnake.client.member;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Traversers;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.test.TestSources;
import com.hazelcast.map.IMap;
import io.jetsnake.support.Jobs;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MapSinksTest {
    private static final int KEYS = 100_000;

    /** Each key is written twice, a little apart, so that many pairs fall into two writes. */
    @Test
    void theLastValueOfAKeyStays() {
        String name = UUID.randomUUID().toString();
        Pipeline pipeline = Pipeline.create();
        MapSinks.write(
                pipeline.readFrom(TestSources.items(KEYS))
                        .flatMap(keys -> Traversers.traverseStream(IntStream.range(0, keys + 500)
                                .boxed()
                                .flatMap(key -> Stream.of(Map.entry(key, "old"), Map.entry(key - 500, "new"))))),
                name);

        Jobs.member().getJet().newLightJob(pipeline).join();

        IMap<Integer, String> map = Jobs.member().getMap(name);
        assertThat(map.entrySet().stream()
                        .filter(entry -> entry.getValue().equals("old"))
                        .count())
                .isEqualTo(500);
        map.destroy();
    }
}
