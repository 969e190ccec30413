package io.jetsnake.client;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.control.DiagnosticsStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Asks a job's Python stages, on all members, what they are doing. */
public final class JobWatch {
    private static final Duration POLL = Duration.ofMillis(100);

    /** Beyond the time of a profile. */
    private static final Duration ANSWER_WAIT = Duration.ofSeconds(30);

    /** A stage makes itself known within a second of its start. */
    private static final Duration STAGE_WAIT = Duration.ofSeconds(5);

    private final DiagnosticsStore store;
    private final Job job;

    /** On one member. The step is what its set-up is doing, and empty once it has started. */
    public record Stage(String member, String name, String step) {}

    /**
     * What one process has said.
     *
     * @param process empty if the stage has none, or has not answered
     * @param text its stacks, or why it has no profile
     * @param profile rows of a function, a zero for its calls, which sampling cannot count, its own seconds and its total seconds
     */
    public record Answer(Stage stage, String process, String text, List<List<?>> profile) {
        public String origin() {
            return stage.name + " on " + stage.member + (process.isEmpty() ? "" : ", " + process);
        }
    }

    public JobWatch(HazelcastInstance hazelcast, Job job) {
        this.store = new DiagnosticsStore(hazelcast, job.getIdString());
        this.job = job;
    }

    /** By source, in the order of their names and members. */
    public Map<String, Stage> stages() {
        Map<String, Stage> stages = new LinkedHashMap<>();
        store.getAll(store.keysUnder(DiagnosticsStore.STAGE)).entrySet().stream()
                .sorted(Comparator.comparing(entry -> entry.getValue()[1] + " " + entry.getValue()[0]))
                .forEach(entry -> stages.put(
                        entry.getKey().substring(DiagnosticsStore.STAGE.length()),
                        new Stage(entry.getValue()[0], entry.getValue()[1], entry.getValue()[2])));
        return stages;
    }

    /** With its time. The job may have got past it. */
    public Optional<String> recentFault() {
        return store.getAll(List.of(DiagnosticsStore.FAULT)).values().stream()
                .map(fault ->
                        "At " + Times.withSeconds(Instant.ofEpochMilli(Long.parseLong(fault[0]))) + ": " + fault[1])
                .findAny();
    }

    public List<Answer> stacks(Resources resources) throws Exception {
        return ask(DiagnosticsStore.STACKS, Duration.ZERO, resources);
    }

    /** Closing the resources ends it early. */
    public List<Answer> profile(Duration length, Resources resources) throws Exception {
        return ask(DiagnosticsStore.PROFILE, length, resources);
    }

    private List<Answer> ask(String key, Duration length, Resources resources) throws Exception {
        if (!Deadline.holdsWithin(STAGE_WAIT, POLL, () -> !stages().isEmpty())) {
            throw new RunFailedException(
                    "the job is " + JobControl.statusOf(job) + ", and has no Python stage that runs");
        }
        String id = UUID.randomUUID().toString();
        String[] question = {id, Long.toString(length.toMillis())};
        Duration patience = length.plus(ANSWER_WAIT);
        resources.open(
                () -> {
                    if (!Deadline.holdsWithin(STAGE_WAIT, POLL, () -> store.claim(key, question, patience))) {
                        throw new RunFailedException(
                                "somebody else is asking the job the same. Try again when they are done");
                    }
                    return key;
                },
                store::remove);
        Map<String, Stage> asked = stages();
        String prefix = DiagnosticsStore.ANSWER + id + "/";
        List<String> keys =
                asked.keySet().stream().map(source -> prefix + source).toList();
        Map<String, String[]> given = new HashMap<>();
        Deadline.holdsWithin(patience, POLL, () -> {
            Set<String> present = stages().keySet();
            given.putAll(store.getAll(
                    keys.stream().filter(each -> !given.containsKey(each)).toList()));
            return asked.keySet().stream()
                    .allMatch(source -> given.containsKey(prefix + source) || !present.contains(source));
        });
        List<Answer> answers = new ArrayList<>();
        asked.forEach((source, stage) -> read(stage, given.get(prefix + source), answers));
        return answers;
    }

    private static void read(Stage stage, String @Nullable [] given, List<Answer> answers) {
        if (given == null || given.length == 0) {
            String reason = given == null
                    ? "it has ended, or does not answer"
                    : stage.step.isEmpty() ? "its workers have ended" : "it has no worker yet, and is " + stage.step;
            answers.add(new Answer(stage, "", reason, List.of()));
            return;
        }
        for (Iterator<String> next = List.of(given).iterator(); next.hasNext(); ) {
            Answer answer = new Answer(stage, next.next(), next.next(), new ArrayList<>());
            for (int rows = Integer.parseInt(next.next()); rows > 0; rows--) {
                answer.profile.add(List.of(next.next(), 0L, Double.valueOf(next.next()), Double.valueOf(next.next())));
            }
            answers.add(answer);
        }
    }
}
