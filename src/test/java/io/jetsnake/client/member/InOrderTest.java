package io.jetsnake.client.member;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.test.TestInbox;
import com.hazelcast.jet.core.test.TestOutbox;
import com.hazelcast.jet.core.test.TestProcessorContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class InOrderTest {
    @Test
    void segmentsInAnyOrderComeOutInTheirsAndThoseWithoutAPlaceLast() throws Exception {
        for (int seed = 0; seed < 50; seed++) {
            List<List<?>> segments = new ArrayList<>(List.of(
                    segment(0L, "a", 1, 2),
                    segment("a", "b"),
                    segment("b", 1L, 3),
                    segment(1L, 2L, 4, 5, 6),
                    segment("last", "last", 7),
                    segment("last", "last", 7)));
            Collections.shuffle(segments, new Random(seed));
            assertThat(ordered(segments)).as("%s", segments).containsExactly(1, 2, 3, 4, 5, 6, 7, 7);
        }
    }

    @Test
    void aGapFailsTheJob() {
        assertThatThrownBy(() -> ordered(List.of(segment(0L, 1L, 1), segment(2L, 3L, 3))))
                .hasMessageContaining("never arrived");
    }

    private static List<?> segment(Object start, Object end, Object... outputs) {
        return List.of(List.of(start, end), List.of(outputs));
    }

    /** The outbox takes one item at a time. */
    private static List<Object> ordered(List<List<?>> segments) throws Exception {
        Processor processor = new InOrder();
        TestOutbox outbox = new TestOutbox(1);
        processor.init(outbox, new TestProcessorContext());
        TestInbox inbox = new TestInbox(segments);
        List<Object> outputs = new ArrayList<>();
        for (boolean done = false; !done; outbox.drainQueueAndReset(0, outputs, false)) {
            if (inbox.isEmpty()) {
                done = processor.complete();
            } else {
                processor.process(0, inbox);
            }
        }
        return outputs;
    }
}
