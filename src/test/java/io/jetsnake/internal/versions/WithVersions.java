package io.jetsnake.internal.versions;

import com.hazelcast.logging.Logger;
import io.jetsnake.internal.environment.MemberSettings;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.runtime.Placement;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.WorkerChannel;
import io.jetsnake.support.Waiting;
import java.io.FileInputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;

/** An updatable stage with no member and no Python, whose clock stands still unless a test moves it. */
abstract class WithVersions {
    static final StageSettings SUBMITTED = named("v1").with(Setting.HANDLER_MODULE, "handler");

    final ConcurrentMap<String, Object> metadata = new ConcurrentHashMap<>();
    final VersionStore store = new VersionStore(() -> metadata, "stage");

    /** These have a version's name and a member's number, as in "v2@0". */
    final Map<String, FakeWorkers> workers = new ConcurrentHashMap<>();

    final Map<String, String> faultsAtStart = new ConcurrentHashMap<>();

    private final AtomicLong clock = new AtomicLong();
    private final List<Generation> generations = new ArrayList<>();

    static StageSettings named(String version) {
        return StageSettings.DEFAULTS.with(Setting.VERSION, version);
    }

    @AfterEach
    void endGenerations() {
        generations.forEach(generation -> generation.retire(true));
        Waiting.await()
                .until(() -> generations.stream().allMatch(each -> each.ended().isDone()));
    }

    void pass(Duration time) {
        clock.addAndGet(time.toNanos());
    }

    Host host(int member, int members) {
        Placement placement = new Placement(
                1,
                Map.of(),
                0,
                1,
                Map.of(),
                new MemberSettings(name -> null, Map.of(), true),
                FileInputStream::new,
                new Logs(Logger.noLogger(), Logger.noLogger(), "test"),
                getClass().getClassLoader());
        Host.Starter starter = (settings, place, scope, payloadOf, backlog) -> {
            String name = settings.get(Setting.VERSION) + "@" + member;
            FakeWorkers started = new FakeWorkers(settings);
            started.fault = faultsAtStart.get(name);
            workers.put(name, started);
            return started;
        };
        return new Host(
                SUBMITTED,
                "stage",
                "m" + member,
                7,
                member,
                members,
                1,
                settings -> placement,
                starter,
                item -> item,
                item -> item instanceof String key ? key.getBytes(StandardCharsets.UTF_8) : null,
                clock::get);
    }

    /** Returns once it is ready or has ended. No rollout looks after it. */
    Generation generation(String name, boolean trusted) {
        Release release = new Release(name, Release.SUBMITTED, null, false);
        store.create(new RolloutState("stage", false, release), SUBMITTED);
        store.change(state -> state.names.put(Release.SUBMITTED, name));
        Generation generation =
                new Generation(release, trusted, host(0, 1), store, new VersionMetrics(), (made, check) -> {});
        generations.add(generation);
        new Thread(generation).start();
        Waiting.await().until(() -> generation.isReady() || generation.ended().isDone());
        return generation;
    }

    /** The results that have come, in the order in which the processor gets them. */
    static List<Object> drain(WorkerChannel channel) {
        List<Object> results = new ArrayList<>();
        for (int quiet = 0; quiet < 3; ) { // A change of version takes a turn or two.
            channel.send(true);
            Answer answer = channel.poll();
            quiet = answer == null ? quiet + 1 : 0;
            results.addAll(answer == null ? List.of() : answer.results());
        }
        return results;
    }
}
