package io.jetsnake.internal.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class HashedMarksTest {
    @Test
    void valuesAreHashedAndSecretsLeaveNoTrace() {
        List<String> plain = HashedMarks.of(List.of("own", "country='de'", "filter(paid)"));

        assertThat(plain).hasSize(3).startsWith("own").noneMatch(mark -> mark.contains("country"));
        assertThat(HashedMarks.of(List.of("own", "country='fr'", "filter(paid)")))
                .isNotEqualTo(plain);
        assertThat(HashedMarks.of(List.of(
                        "own",
                        "filter(paid)",
                        "db_password='hunter2'",
                        "url='mysql://app:hunter2@db'",
                        "country='de'")))
                .isEqualTo(plain);
    }
}
