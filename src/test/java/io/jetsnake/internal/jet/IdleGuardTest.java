package io.jetsnake.internal.jet;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class IdleGuardTest {
    @Test
    void aStallThatIsShortButNearTheSourcesIdleTimeoutHoldsTheInputUntilAllIsEmitted() throws InterruptedException {
        IdleGuard guard = new IdleGuard(Duration.ofMillis(40));
        guard.observe(true, 0);
        Thread.sleep(20);
        guard.observe(true, 0);
        assertThat(guard.holdsInput()).isTrue();
        guard.observe(false, 1);
        assertThat(guard.holdsInput()).isFalse();
    }
}
