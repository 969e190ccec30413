package io.jetsnake.client;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.Conversions;
import io.jetsnake.internal.codec.KeyWriter;
import io.jetsnake.internal.codec.Mismatch;
import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.jet.StateQuestions;
import io.jetsnake.internal.jet.StateQuestions.Form;
import org.jspecify.annotations.Nullable;

/** Reads one key of a running job. The stage is null for its only stateful one. */
public final class KeyStates {
    private KeyStates() {}

    /** As Python would write it. Null if the key has no value. */
    public static @Nullable String asText(HazelcastInstance hazelcast, Job job, @Nullable String stage, Object key) {
        try {
            Object value = ask(hazelcast, job, stage, new KeyWriter(Conversions.DEFAULT).canonical(key), Form.TEXT);
            return value == null ? null : value.toString();
        } catch (Mismatch e) {
            throw new UsageException("that is no key: " + e.getMessage());
        }
    }

    /** For a Python program, which gives the key's canonical bytes. */
    public static byte[] asPickle(HazelcastInstance hazelcast, Job job, @Nullable String stage, byte[] key) {
        Object value = ask(hazelcast, job, stage, key, Form.PICKLE);
        return value instanceof byte[] pickle ? pickle : Pickles.of(value);
    }

    private static @Nullable Object ask(
            HazelcastInstance hazelcast, Job job, @Nullable String stage, byte[] key, Form form) {
        try {
            return StateQuestions.ask(hazelcast, job, stage, key, form);
        } catch (Failure e) {
            throw new RunFailedException(String.valueOf(e.getMessage()));
        }
    }
}
