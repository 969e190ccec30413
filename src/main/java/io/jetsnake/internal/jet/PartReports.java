package io.jetsnake.internal.jet;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.RestartableException;
import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.checkpoint.Document;
import io.jetsnake.internal.checkpoint.Part;
import io.jetsnake.internal.codec.Pickles;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What members tell each other of an attempt at a checkpoint, through the job's metadata. Each reports its part, and the first
 * member answers with a verdict. They are pickled dicts that name their execution and their attempt.
 */
final class PartReports {
    private static final String PART = "jetsnake.checkpoints.part.1.";
    private static final String FINISHED = "jetsnake.checkpoints.finished.1.";
    private static final String VERDICT = "jetsnake.checkpoints.verdict.1";

    private PartReports() {}

    /**
     * How an attempt has ended.
     *
     * @param id of the checkpoint, or empty if the attempt has failed
     * @param number of the execution's latest checkpoint so far, or 0
     * @param rewritten the slots of which the next attempt needs all keys, and not only the changes
     */
    record Verdict(String id, String failure, long number, long millis, Set<Integer> rewritten) {}

    /** The member has read its state. */
    static void ready(ProcessorSupplier.Context context) {
        post(context, PART + context.memberIndex(), 0, Map.of());
    }

    static boolean areAllReady(HazelcastInstance hazelcast, long jobId, CheckpointPlan plan) {
        return IntStream.range(0, plan.members())
                .allMatch(member -> read(hazelcast, jobId, plan.execution(), PART + member) != null);
    }

    static void written(ProcessorSupplier.Context context, long attempt, Part part) {
        post(context, PART + context.memberIndex(), attempt, part.stored());
    }

    static void failed(ProcessorSupplier.Context context, long attempt, String reason) {
        post(context, PART + context.memberIndex(), attempt, Map.of("failure", reason));
    }

    /** All of the member's processors have completed. */
    static void finished(ProcessorSupplier.Context context) {
        post(context, FINISHED + context.memberIndex(), 0, Map.of());
    }

    static boolean hasFinished(ProcessorSupplier.Context context, int member) {
        return read(context, FINISHED + member) != null;
    }

    /** For once Jet's snapshot has succeeded. Throws a {@link Failure} if a member could not write its part. */
    static List<Part> all(ProcessorSupplier.Context context, long attempt) {
        List<Part> parts = new ArrayList<>();
        for (int member = 0; member < context.memberCount(); member++) {
            Document report = read(context, PART + member);
            if (report == null || report.number("attempt") != attempt) {
                if (!hasFinished(context, member)) {
                    throw new RestartableException("A member's part of the checkpoint is unknown to the cluster");
                }
            } else if (report.fields().containsKey("failure")) {
                throw new Failure(report.text("failure"));
            } else {
                parts.add(Part.read(report));
            }
        }
        return parts;
    }

    static void decide(ProcessorSupplier.Context context, long attempt, Verdict verdict) {
        post(
                context,
                VERDICT,
                attempt,
                Map.of(
                        "id",
                        verdict.id,
                        "failure",
                        verdict.failure,
                        "number",
                        verdict.number,
                        "time",
                        verdict.millis,
                        "rewritten",
                        List.copyOf(verdict.rewritten)));
    }

    /** Null until there is one. */
    static @Nullable Verdict verdictOn(ProcessorSupplier.Context context, long attempt) {
        Document stored = read(context, VERDICT);
        return stored == null || stored.number("attempt") != attempt ? null : verdictIn(stored);
    }

    static @Nullable Verdict lastVerdict(HazelcastInstance hazelcast, long jobId, CheckpointPlan plan) {
        Document stored = read(hazelcast, jobId, plan.execution(), VERDICT);
        return stored == null ? null : verdictIn(stored);
    }

    private static Verdict verdictIn(Document stored) {
        return new Verdict(
                stored.text("id"),
                stored.text("failure"),
                stored.number("number"),
                stored.number("time"),
                stored.list("rewritten", Long.class).stream()
                        .map(Long::intValue)
                        .collect(Collectors.toSet()));
    }

    private static void post(ProcessorSupplier.Context context, String key, long attempt, Map<String, ?> fields) {
        Map<String, Object> all = new HashMap<>(fields);
        all.putAll(Map.of("execution", context.executionId(), "attempt", attempt));
        JobMetadata.of(context).set(key, Pickles.of(all));
    }

    private static @Nullable Document read(ProcessorSupplier.Context context, String key) {
        return read(context.hazelcastInstance(), context.jobId(), context.executionId(), key);
    }

    private static @Nullable Document read(HazelcastInstance hazelcast, long jobId, long execution, String key) {
        Document stored = JobMetadata.of(hazelcast, jobId).get(key) instanceof byte[] pickle
                ? Document.read(ByteBuffer.wrap(pickle))
                : null;
        return stored != null && stored.number("execution") == execution ? stored : null;
    }
}
