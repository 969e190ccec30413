package io.jetsnake.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jetsnake.internal.wire.FrameType;
import io.jetsnake.internal.wire.ProtocolException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PickleTest {
    private static final HexFormat HEX = HexFormat.of();

    static Stream<String> fixtures() throws IOException {
        return Files.readAllLines(Path.of("src/test/resources/wire/strings.txt")).stream()
                .filter(line -> !line.startsWith("#"));
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void agreesWithPythonOnTheSharedFixtures(String line) {
        String[] fields = line.split(" ");
        List<String> strings = Arrays.stream(fields[0].split(","))
                .map(units -> ByteBuffer.wrap(HEX.parseHex(units.replace("-", "")))
                        .asCharBuffer()
                        .toString())
                .toList();
        ByteBuffer frame = PickleWriter.frameOf(FrameType.BATCH, strings);
        assertThat(HEX.formatHex(frame.array(), 0, frame.limit())).isEqualTo(fields[1]);
        assertThat(PickleReader.read(ByteBuffer.wrap(HEX.parseHex(fields[2])))).isEqualTo(strings);
    }

    @Test
    void anyStringComesBackUnchanged() {
        Random random = new Random(1);
        String alphabet = "a?\0éÿ€\uD7FF\uD800\uDBFF\uDC00\uDFFF\uE000\uFFFD";
        for (int i = 0; i < 20_000; i++) {
            StringBuilder text = new StringBuilder();
            random.ints(random.nextInt(i % 100 == 0 ? 3000 : 8), 0, alphabet.length())
                    .forEach(index -> text.append(alphabet.charAt(index)));
            assertThat(roundTrip(text.toString())).isEqualTo(text.toString());
        }
    }

    @Test
    void settingsComeBackUnchanged() {
        Object value = Map.of("a", Arrays.asList(null, true, false, -1L, Long.MIN_VALUE, 1L << 31), "b", Map.of());
        assertThat(roundTrip(value)).isEqualTo(value);
    }

    @Test
    void aPickleThatNamesAClassIsRefused() {
        byte[] pickle = "cjava.lang\nProcessBuilder\n)R.".getBytes(StandardCharsets.US_ASCII);
        assertThatThrownBy(() -> PickleReader.read(ByteBuffer.wrap(pickle))).isInstanceOf(ProtocolException.class);
    }

    @Test
    void damagedPicklesGiveAValueOrAProtocolError() {
        Random random = new Random(2);
        ByteBuffer frame = PickleWriter.frameOf(FrameType.MESSAGE, List.of("ab", Map.of("k", 1L << 40), List.of(7)));
        int refused = 0;
        for (int i = 0; i < 20_000; i++) {
            byte[] damaged = Arrays.copyOfRange(frame.array(), FrameType.HEADER_SIZE, frame.limit());
            random.ints(2, 0, damaged.length).forEach(index -> damaged[index] = (byte) random.nextInt());
            try {
                PickleReader.read(ByteBuffer.wrap(damaged));
            } catch (ProtocolException e) {
                refused++;
            }
        }
        assertThat(refused).isGreaterThan(10_000);
    }

    private static Object roundTrip(Object value) {
        return PickleReader.read(PickleWriter.frameOf(FrameType.MESSAGE, value).position(FrameType.HEADER_SIZE));
    }
}
