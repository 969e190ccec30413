package io.jetsnake.internal.versions;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.metrics.Meter;
import io.jetsnake.internal.metrics.MetricRegistry;
import io.jetsnake.internal.runtime.Share;
import io.jetsnake.internal.runtime.Shares;
import io.jetsnake.internal.runtime.Workers;
import io.jetsnake.internal.spec.Range;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.Setting.TimeMode;
import io.jetsnake.internal.state.KeyedOperator;
import io.jetsnake.internal.state.StateCheck;
import io.jetsnake.internal.worker.Answer;
import io.jetsnake.internal.worker.WorkerChannel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a new version's workers have to show before they get an item of the job's. Its methods wait, and throw a {@link Failure}. */
record PreflightCheck(Workers workers, @Nullable Shadow shadow, Host host, Deadline deadline) {
    private static final Duration PAUSE = Duration.ofMillis(2);

    /** Every worker gets all samples. Those of a pool share as many copies as they are. */
    void runSamples(List<?> samples) {
        Optional<Range> pool = workers.settings().find(Setting.WORKERS);
        int copies = pool.map(Range::min).orElse(1);
        List<Object> items = Collections.nCopies(copies, samples).stream()
                .<Object>flatMap(List::stream)
                .toList();
        try {
            if (shadow != null) {
                shadow.warm(items);
                await(List.of(shadow::isWarm), "running the samples");
            } else if (!items.isEmpty()) {
                await(
                        IntStream.range(0, pool.isPresent() ? 1 : host.processors())
                                .mapToObj(index -> workers.settings().isKeyed()
                                        ? keyed(index, items)
                                        : stateless(workers.channel(index, null), items))
                                .toList(),
                        "running the samples");
            }
        } catch (Deadline.Passed e) {
            throw e;
        } catch (RuntimeException e) {
            throw new Failure("a sample has failed: " + Failure.describe(e));
        }
    }

    /** The running version goes on writing state, so what it might yet write has to be readable too. */
    void checkState(Workers running, List<VersionRouter> routers) {
        long from = shapeOf(running).stateVersion();
        long to = shapeOf(workers).stateVersion();
        if (to < from) {
            throw new Failure("its STATE_VERSION is " + to + ", so it cannot load the state of version " + from
                    + " that the running code writes. Update to code with version " + from + " or later");
        }
        if (to > from && !Boolean.TRUE.equals(workers.traits().get("has_migrate"))) {
            throw new Failure("its STATE_VERSION is " + to + ", and the running code's is " + from
                    + ". Define migrate(value, version)");
        }
        if (shapeOf(running).hasTimers() && !shapeOf(workers).hasTimers()) {
            throw new Failure(
                    "it has no on_timer for the timers that the running code sets. Define one, even if it returns nothing");
        }
        List<StateCheck> checks = IntStream.range(0, routers.size())
                .mapToObj(index -> new StateCheck(state -> workers.channel(index, state)))
                .toList();
        try {
            IntStream.range(0, checks.size())
                    .forEach(index -> routers.get(index).request(checks.get(index)));
            await(checks.stream().<BooleanSupplier>map(check -> check::advance).toList(), "loading the state");
        } finally {
            checks.forEach(StateCheck::end);
        }
    }

    static RolloutState.Shape shapeOf(Workers stateful) {
        Map<?, ?> traits = stateful.traits();
        return new RolloutState.Shape(
                (Long) requireNonNull(traits.get("state_version")), Boolean.TRUE.equals(traits.get("has_timers")));
    }

    private static BooleanSupplier stateless(WorkerChannel channel, List<Object> items) {
        Shares shares = new Shares();
        shares.add(new Share(new ArrayList<>(items)) {
            @Override
            protected void deliver(Answer answer) {
                for (int i = 0; i < answer.results().size(); i++) {
                    try {
                        Samples.check(answer.results().get(i));
                    } catch (Failure e) {
                        throw new Failure(
                                "on %.200s: %s".formatted(answer.items().get(i), Failure.describe(e)));
                    }
                }
            }
        });
        return () -> {
            shares.offerTo(channel);
            channel.send(true);
            for (Answer answer; (answer = channel.poll()) != null; ) {
                shares.deliver(answer);
            }
            return shares.isEmpty();
        };
    }

    /** On keys of their own that start empty, and are thrown away. */
    private BooleanSupplier keyed(int index, List<Object> items) {
        KeyedOperator.Outlet checker = new KeyedOperator.Outlet() {
            @Override
            public boolean offer(@Nullable Object input, Object output, long timestamp) {
                Samples.check(output);
                return true;
            }

            @Override
            public boolean offerWatermark(long watermark) {
                return true;
            }
        };
        KeyedOperator operator = new KeyedOperator(
                workers.settings(),
                state -> workers.channel(index, state),
                new Meter(new MetricRegistry()),
                checker,
                host.payloadOf(),
                key -> true,
                System::currentTimeMillis);
        long time = workers.settings().get(Setting.TIME_MODE) == TimeMode.EVENT
                ? System.currentTimeMillis()
                : KeyedOperator.NO_TIME;
        Deque<Object> unsent = new ArrayDeque<>(items.stream()
                .map(Samples.orItems(workers.settings(), item -> item))
                .toList());
        return () -> {
            while (!unsent.isEmpty() && operator.offer(unsent.element(), time)) {
                unsent.remove();
            }
            operator.advance(KeyedOperator.Firing.NONE, true);
            return unsent.isEmpty() && operator.isDrained();
        };
    }

    private void await(List<BooleanSupplier> steps, String activity) {
        List<BooleanSupplier> left = new ArrayList<>(steps);
        for (left.removeIf(BooleanSupplier::getAsBoolean);
                !left.isEmpty();
                left.removeIf(BooleanSupplier::getAsBoolean)) {
            deadline.sleep(PAUSE, activity);
        }
    }
}
