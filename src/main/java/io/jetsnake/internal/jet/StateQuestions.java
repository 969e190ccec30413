package io.jetsnake.internal.jet;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.map.IMap;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.hazelcast.JobStorage;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Asks a running job for the value of one key, from a member or a client. A question is a pickled list of the stage, the key's
 * canonical bytes and the form, under a key of its own in a map that lasts as long as the job. {@link StateAnswers} puts a pickled
 * list of a value and an error beside it.
 */
public final class StateQuestions {
    static final String ANSWER = "answer ";
    static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final String STAGE = "jetsnake.stateful.1.";
    private static final Duration POLL = Duration.ofMillis(2);

    /** A stage that is starting misses a question. */
    private static final Duration REPEAT = Duration.ofSeconds(1);

    /** How the worker is to show a value that is no plain number. Each has its name in {@code watching.py}. */
    public enum Form {
        /** A pickle that Java reads. */
        JAVA,
        PICKLE,
        TEXT
    }

    private StateQuestions() {}

    /**
     * Returns null for a key without a value, a number, or the value in that form. Throws a {@link Failure} otherwise.
     *
     * @param stage null for the job's only stateful stage
     */
    public static @Nullable Object ask(
            HazelcastInstance hazelcast, Job job, @Nullable String stage, byte[] key, Form form) {
        checkIsActive(job);
        AtomicReference<String> chosen = new AtomicReference<>();
        AtomicReference<byte[]> answer = new AtomicReference<>();
        boolean isAnswered = Deadline.holdsWithin(PATIENCE, POLL, () -> {
            if (checkIsActive(job) != JobStatus.RUNNING) {
                return false;
            }
            chosen.set(stageOf(hazelcast, job, stage));
            IMap<String, byte[]> map = mapOf(hazelcast, job.getId());
            String id = UUID.randomUUID().toString();
            map.set(id, Pickles.of(List.of(chosen.get(), key, form.name())), PATIENCE.toSeconds(), SECONDS);
            // One that a member has taken is not asked again.
            Deadline.holdsWithin(REPEAT, POLL, () -> map.containsKey(ANSWER + id));
            if (map.remove(id) == null) {
                Deadline.holdsWithin(PATIENCE, POLL, () -> map.containsKey(ANSWER + id));
            }
            answer.set(map.remove(ANSWER + id));
            return answer.get() != null;
        });
        if (!isAnswered) {
            throw new Failure(
                    "the job has not answered within " + Deadline.describe(PATIENCE) + ". It is " + job.getStatus());
        }
        List<?> parts = Pickles.list(Objects.requireNonNull(answer.get()));
        if (parts.get(1) != null) {
            throw new Failure("the state in '" + chosen.get() + "' cannot be shown: " + parts.get(1));
        }
        return parts.get(0);
    }

    static void announce(ProcessorMetaSupplier.Context context) {
        JobMetadata.of(context).set(STAGE + context.vertexName(), true);
    }

    static IMap<String, byte[]> mapOf(HazelcastInstance hazelcast, long jobId) {
        return JobStorage.mapOf(hazelcast, jobId, "jetsnake.questions.1");
    }

    static byte[] answerOf(@Nullable Object value, @Nullable String error) {
        return Pickles.of(Arrays.asList(value, error));
    }

    private static JobStatus checkIsActive(Job job) {
        JobStatus status = job.getStatus();
        if (status.isTerminal() || status == JobStatus.SUSPENDED) {
            throw new Failure("the job " + (status.isTerminal() ? "has ended" : "is suspended")
                    + ", so its state can be read only from its checkpoint");
        }
        return status;
    }

    private static String stageOf(HazelcastInstance hazelcast, Job job, @Nullable String wanted) {
        IMap<String, Object> metadata = JobMetadata.of(hazelcast, job.getId());
        if (wanted != null && metadata.containsKey(STAGE + wanted)) {
            return wanted;
        }
        List<String> all = metadata.keySet().stream()
                .filter(key -> key.startsWith(STAGE))
                .map(key -> key.substring(STAGE.length()))
                .sorted()
                .toList();
        if (wanted == null && all.size() == 1) {
            return all.get(0);
        }
        throw new Failure(
                all.isEmpty()
                        ? "the job is no stream with a stateful Python stage"
                        : (wanted == null
                                        ? "the job has several stateful stages"
                                        : "the job has no stateful stage '" + wanted + "'")
                                + ". Name one of " + all);
    }
}
