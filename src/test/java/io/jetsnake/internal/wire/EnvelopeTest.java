package io.jetsnake.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.internal.codec.Conversions;
import io.jetsnake.internal.codec.ValueWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code test_envelopes.py} has the same bytes. */
class EnvelopeTest {
    @Test
    void itReadsEachFieldOfWhatPythonWrites() throws IOException {
        byte[] envelope = fixture("unordered");
        assertThat(Envelope.kindOf(envelope)).isEqualTo(Envelope.Kind.UNORDERED);
        assertThat(Envelope.keyOf(envelope)).asString(UTF_8).isEqualTo("key");
        assertThat(Envelope.keyPickleOf(envelope)).asString(UTF_8).isEqualTo("pickle");
        assertThat(Envelope.partitionOf(envelope)).isEqualTo("kafka:é:3");
        assertThat(Envelope.timeOf(envelope)).isEqualTo(-5);
    }

    @Test
    void itWritesAHeartbeatAsPythonDoes() throws IOException {
        assertThat(Envelope.heartbeat("kafka:é:3", 1L << 40)).isEqualTo(fixture("heartbeat"));
    }

    @Test
    void aBarePickleIsABatch() {
        assertThat(Envelope.kindOf(ValueWriter.pickle(List.of(1), 100, Conversions.DEFAULT)))
                .isEqualTo(Envelope.Kind.BATCH);
    }

    private static byte[] fixture(String name) throws IOException {
        return Files.readAllBytes(Path.of("src/test/resources/wire/envelope-" + name + ".bin"));
    }
}
