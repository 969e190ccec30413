package io.jetsnake.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class FrameDecoderTest {
    private static final int LIMIT = 10 << 20;
    private static final int[] SIZE_BOUNDS = {1, 10, 1000, 40_000, 700_000};

    static IntStream seeds() {
        return IntStream.range(0, 40);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anySplitGivesTheSameFramesAndATruncatedOneIsNeverGiven(int seed) {
        Random random = new Random(seed);
        List<Frame> frames = new ArrayList<>();
        List<Integer> ends = new ArrayList<>();
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        for (int i = 0; i < 30; i++) {
            byte[] payload = new byte[seed % 10 == 0 && i == 7 ? LIMIT : size(random)];
            random.nextBytes(payload);
            FrameType type = FrameType.values()[random.nextInt(FrameType.values().length)];
            frames.add(new Frame(type, ByteBuffer.wrap(payload)));
            stream.writeBytes(header(payload.length, type.code()));
            stream.writeBytes(payload);
            ends.add(stream.size());
        }
        assertThat(decode(stream.toByteArray(), random)).isEqualTo(frames);

        int whole = random.nextInt(frames.size());
        byte[] truncated = Arrays.copyOf(stream.toByteArray(), ends.get(whole) - 1 - random.nextInt(5));
        assertThat(decode(truncated, random)).isEqualTo(frames.subList(0, whole));
    }

    @ParameterizedTest
    @ValueSource(ints = {LIMIT + 1, Integer.MAX_VALUE, Integer.MIN_VALUE, -1})
    void anOversizedFrameIsRefusedFromItsHeaderAlone(int size) {
        assertThatThrownBy(() -> decode(header(size, FrameType.RESULTS.code()), new Random(size)))
                .isInstanceOf(ProtocolException.class)
                .hasMessageContaining("a frame of " + Integer.toUnsignedString(size) + " bytes");
    }

    @Test
    void anUnknownTypeIsRefused() {
        assertThatThrownBy(() -> decode(header(0, (byte) 0), new Random(0)))
                .hasMessageContaining("unknown frame type 0");
    }

    private static int size(Random random) {
        return random.nextInt(SIZE_BOUNDS[random.nextInt(SIZE_BOUNDS.length)]);
    }

    private static byte[] header(int size, byte type) {
        return ByteBuffer.allocate(5)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(size)
                .put(type)
                .array();
    }

    private static List<Frame> decode(byte[] stream, Random random) {
        FrameDecoder decoder = new FrameDecoder(LIMIT);
        List<Frame> frames = new ArrayList<>();
        for (int position = 0; position < stream.length; ) {
            ByteBuffer space = decoder.space();
            assertThat(space.hasRemaining()).isTrue();
            int count = Math.min(1 + size(random), Math.min(space.remaining(), stream.length - position));
            space.put(stream, position, count);
            position += count;
            for (Frame frame; (frame = decoder.next()) != null; ) {
                ByteBuffer copy = ByteBuffer.allocate(frame.payload().remaining());
                frames.add(new Frame(frame.type(), copy.put(frame.payload()).flip()));
            }
        }
        return frames;
    }
}
