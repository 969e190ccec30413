package io.jetsnake.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jetsnake.support.Stored;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class SnapshotEntriesTest {
    private static final List<Position> POSITIONS = List.of(
            new Position("payments", 3, 5_000_000_000L, 1_700_000_000_000L),
            new Position("idle", 0, -1, Long.MIN_VALUE));
    private static final Transaction TRANSACTION = new Transaction(
            "an id",
            2,
            Transaction.checksumOf(null, "123456789".getBytes(StandardCharsets.UTF_8)),
            List.of(new Transaction.Range(1, 10, 12), new Transaction.Range(1, 20, 21)));

    @Test
    void positionsAreReadAndWrittenAsInTheFixture() throws IOException {
        byte[] stored = Files.readAllBytes(Stored.FIXTURES.resolve("kafka-positions-1.bin"));
        assertThat(Position.read(stored)).isEqualTo(POSITIONS);
        assertThat(Position.write(POSITIONS)).isEqualTo(stored);
    }

    @Test
    void aTransactionIsReadAndWrittenAsInTheFixture() throws IOException {
        byte[] stored = Files.readAllBytes(Stored.FIXTURES.resolve("kafka-transaction-1.bin"));
        assertThat(Transaction.read(stored)).isEqualTo(TRANSACTION);
        assertThat(TRANSACTION.write()).isEqualTo(stored);
        assertThat(TRANSACTION.size()).isEqualTo(3);
    }

    @Test
    void aLaterFormatIsRefused() {
        assertThatThrownBy(() -> Position.read(new byte[] {2})).hasMessageContaining("later Kafka connector");
    }
}
