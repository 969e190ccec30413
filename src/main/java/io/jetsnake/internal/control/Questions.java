package io.jetsnake.internal.control;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.process.Activity;
import io.jetsnake.internal.process.Child;
import io.jetsnake.internal.worker.Probe;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;

/** Answers, for one source, what clients ask in the {@link DiagnosticsStore}. For one thread. */
final class Questions {
    /** For Python to answer, which it cannot while native code keeps the GIL. */
    private static final Duration STACKS_WAIT = Duration.ofSeconds(2);

    private static final Duration PROFILE_WAIT = Duration.ofSeconds(5);
    private static final Duration ANSWER_LIFE = Duration.ofMinutes(1);

    private final DiagnosticsStore store;
    private final String source;
    private final Activity activity;
    private final Future<?> closing;
    private final Map<Child, Probe> profiled = new LinkedHashMap<>();
    private String stacksId = "";
    private String profileId = "";
    private boolean isProfiling;
    private long profileEnd;

    Questions(DiagnosticsStore store, String source, Activity activity, Future<?> closing) {
        this.store = store;
        this.source = source;
        this.activity = activity;
        this.closing = closing;
    }

    void attend() throws IOException {
        String[] stacks = store.get(DiagnosticsStore.STACKS);
        if (stacks != null && !stacks[0].equals(stacksId)) {
            stacksId = stacks[0];
            answer(stacksId, stacks());
        }
        String[] profile = store.get(DiagnosticsStore.PROFILE);
        if (isProfiling && (profile == null || !profile[0].equals(profileId) || System.nanoTime() - profileEnd >= 0)) {
            isProfiling = false;
            answer(profileId, endProfile());
        }
        if (profile != null && !profile[0].equals(profileId)) {
            profileId = profile[0];
            profileEnd = System.nanoTime() + MILLISECONDS.toNanos(Long.parseLong(profile[1]));
            isProfiling = true;
        }
        for (Activity.Running process : isProfiling ? activity.processes() : List.<Activity.Running>of()) {
            Probe probe = new Probe(process);
            if (probe.listens() && profiled.putIfAbsent(process.child(), probe) == null) {
                probe.startProfile();
            }
        }
    }

    private List<String> stacks() throws IOException {
        List<Probe> probes = activity.processes().stream()
                .map(Probe::new)
                .filter(Probe::listens)
                .toList();
        for (Probe probe : probes) {
            probe.askForStacks();
        }
        long end = System.nanoTime() + STACKS_WAIT.toNanos();
        List<String> answer = new ArrayList<>();
        for (Probe probe : probes) {
            String stacks = probe.stacks();
            while (stacks == null && waitsUntil(end)) {
                stacks = probe.stacks();
            }
            stacks = stacks == null && probe.listens() && !closing.isDone() ? probe.stacksByForce() : stacks;
            answer.addAll(
                    List.of(probe.name(), stacks == null || stacks.isEmpty() ? "It does not answer." : stacks, "0"));
        }
        return answer;
    }

    private List<String> endProfile() throws IOException {
        List<Probe> probes = List.copyOf(profiled.values());
        profiled.clear();
        for (Probe probe : probes) {
            probe.stopProfile();
        }
        long end = System.nanoTime() + PROFILE_WAIT.toNanos();
        List<String> answer = new ArrayList<>();
        for (Probe probe : probes) {
            Object profile = probe.profile();
            while (profile == null && probe.listens() && waitsUntil(end)) {
                profile = probe.profile();
            }
            String silence = probe.listens() ? "it is held up in native code. See its stack" : "it has ended";
            if (profile == null) {
                answer.addAll(List.of(probe.name(), silence, "0"));
            } else {
                List<?> rows = Pickles.elements(profile);
                answer.addAll(List.of(probe.name(), "", Integer.toString(rows.size())));
                rows.forEach(row -> Pickles.elements(row).forEach(cell -> answer.add(String.valueOf(cell))));
            }
        }
        return answer;
    }

    /** Waits a moment, and returns whether to go on waiting. */
    private boolean waitsUntil(long end) {
        return System.nanoTime() - end < 0 && !Deadline.isDoneWithin(closing, Duration.ofMillis(Deadline.TICK_MILLIS));
    }

    private void answer(String id, List<String> answer) {
        store.put(DiagnosticsStore.ANSWER + id + "/" + source, answer, ANSWER_LIFE);
    }
}
