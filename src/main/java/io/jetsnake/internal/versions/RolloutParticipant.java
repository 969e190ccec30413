package io.jetsnake.internal.versions;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.state.KeyedCode;
import io.jetsnake.internal.state.KeyedOperator;
import io.jetsnake.internal.state.StateCheck;
import io.jetsnake.internal.worker.Meter;
import io.jetsnake.internal.worker.WorkerChannel;
import io.jetsnake.internal.worker.WorkerSlot;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One processor's place in a {@link Rollout}. That processor's thread calls its public methods, and none waits. */
@SuppressWarnings("ReferenceEquality")
public final class RolloutParticipant {
    final int index;
    volatile boolean vacated;

    private final Rollout rollout;
    private final Queue<StateCheck> checks = new ConcurrentLinkedQueue<>();
    /** The generations that a stateful processor has entered. */
    private final List<Code> entered = new ArrayList<>();

    private boolean last;

    RolloutParticipant(Rollout rollout, int index) {
        this.rollout = rollout;
        this.index = index;
    }

    /** For a stateless stage. The function gives an item's key, or null if it has none. */
    public WorkerChannel channel(Function<Object, byte @Nullable []> keyOf) {
        return new VersionRouter(this, keyOf);
    }

    /** For a stateful stage: the version that should have its items now. */
    public KeyedCode code() {
        while (true) {
            Generation serving = routing().serving();
            for (Code code : entered) {
                if (code.generation == serving) {
                    return code;
                }
            }
            if (serving.enter()) {
                entered.add(new Code(serving));
            }
        }
    }

    /** Does a stateful processor's part in an update. Call it again and again. */
    public void attend(KeyedOperator flow) {
        KeyedCode wanted = code();
        flow.follow(wanted);
        if (entered.size() > 1) {
            leaveAllBut(wanted, flow.code());
        }
        StateCheck check = checks.peek();
        if (check != null) {
            flow.supply(check);
            checks.removeIf(StateCheck::hasAll);
        }
    }

    /** For when everything is answered. Returns true once the workers that nobody else needs have closed and gone. */
    public boolean finish() {
        if (!vacated) {
            leaveAllBut(null, null);
            last = rollout.vacate(this);
            checks.forEach(StateCheck::end);
        }
        return rollout.isFinished(last);
    }

    Routing routing() {
        return rollout.routing();
    }

    /** From another thread. */
    void request(StateCheck check) {
        checks.add(check);
        if (vacated) {
            check.end();
        }
    }

    private void leaveAllBut(@Nullable KeyedCode wanted, @Nullable KeyedCode working) {
        entered.removeIf(code -> {
            boolean done = code != wanted && code != working;
            if (done) {
                code.generation.leave();
            }
            return done;
        });
    }

    private final class Code implements KeyedCode {
        private final Generation generation;

        Code(Generation generation) {
            this.generation = generation;
        }

        @Override
        public WorkerSlot slot() {
            return generation.workers().slots.get(index);
        }

        @Override
        public Meter meter() {
            return generation.workers().meters.get(index);
        }

        @Override
        public String name() {
            return generation.name();
        }

        @Override
        public boolean isOnProbation() {
            return generation.hasStandIn();
        }

        @Override
        public void noteUse() {
            generation.noteUse();
        }

        @Override
        public void beginWriting() {
            generation.beginWriting();
        }

        @Override
        public boolean hasFailed() {
            return generation.hasFailed();
        }

        @Override
        public @Nullable KeyedCode giveWay(RuntimeException fault) {
            return generation.giveUp(Failure.describe(fault)) ? code() : null;
        }
    }
}
