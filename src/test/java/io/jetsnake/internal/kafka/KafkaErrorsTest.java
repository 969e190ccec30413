package io.jetsnake.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.RestartableException;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.Test;

class KafkaErrorsTest {
    private final KafkaErrors errors = new KafkaErrors("read in", true, text -> text);

    @Test
    void aJobRestartsOnlyForWhatMayPassAndOnlyIfThatLosesNothing() {
        KafkaException outage = new KafkaException(new TimeoutException("no answer"));
        assertThat(errors.of(outage))
                .isInstanceOf(RestartableException.class)
                .hasRootCauseInstanceOf(java.util.concurrent.TimeoutException.class)
                .hasRootCauseMessage("cannot read in: no answer");
        assertThat(errors.of(new ProducerFencedException("fenced")))
                .isInstanceOf(RestartableException.class)
                .hasNoCause();
        assertThat(errors.of(new TopicAuthorizationException("refused")))
                .isExactlyInstanceOf(JetException.class)
                .hasNoCause();
        assertThat(new KafkaErrors("read in", false, text -> text).of(outage))
                .isExactlyInstanceOf(JetException.class)
                .hasNoCause();
    }

    @Test
    void theBrokersAreNotBlamedForTheTimeInWhichClassesLoad() {
        AtomicInteger attempts = new AtomicInteger();
        Supplier<String> loading = () -> {
            // Each class loader gets a class of its own.
            Proxy.newProxyInstance(
                    new ClassLoader() {}, new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null);
            if (attempts.incrementAndGet() < 40) {
                throw new TimeoutException();
            }
            return "answered";
        };
        assertThat(errors.atFirstStart(loading, "Are they up?")).isEqualTo("answered");

        Supplier<String> silent = () -> {
            throw new TimeoutException();
        };
        assertThatThrownBy(() -> errors.atFirstStart(silent, "Are they up?"))
                .hasMessageContainingAll("cannot read in: they have not answered", "Are they up?");
    }
}
