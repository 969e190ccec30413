package io.jetsnake.client.member;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.collection.IQueue;
import io.jetsnake.support.Jobs;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChunksTest {
    @Test
    void itemsKeepTheirBordersWhetherTheyAreJoinedOrNot() throws InterruptedException {
        IQueue<List<Object>> queue = Jobs.member().getQueue("chunks");
        ChunkWriter writer = new ChunkWriter(queue, 0, 1);
        ChunkReader reader = new ChunkReader(queue);
        List<List<Object>> chunks = List.of(
                List.of(""), List.of("", "é", "😀\0", "", "a"), List.of("a", 1L), List.of("a", "b".repeat(2000)));
        for (List<Object> items : chunks) {
            writer.write(items);
            assertThat(reader.read(0)).isEqualTo(items);
            assertThat(reader.hasEnded()).isFalse();
        }
        writer.end();
        assertThat(reader.read(0)).isEmpty();
        assertThat(reader.hasEnded()).isTrue();
        queue.destroy();
    }
}
