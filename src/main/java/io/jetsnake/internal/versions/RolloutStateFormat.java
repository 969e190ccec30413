package io.jetsnake.internal.versions;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.spec.Range;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link RolloutState} as it is stored: a pickled list of plain values, the first of which is the format. */
final class RolloutStateFormat {
    private static final long FORMAT = 2;
    /** It lacks the last field. */
    private static final long FIRST_FORMAT = 1;

    private RolloutStateFormat() {}

    static byte[] write(RolloutState state) {
        RolloutState.Trial trial = state.trial;
        return Pickles.of(Arrays.asList(
                FORMAT,
                state.stage,
                state.isStateful,
                plain(state.current),
                state.execution,
                state.members,
                plain(state.previous),
                trial == null ? null : Arrays.asList(plain(trial.release()), trial.share(), trial.error()),
                state.names,
                state.staged,
                state.requests.stream()
                        .map(request -> Arrays.asList(
                                request.id(), request.kind().name(), request.share(), plain(request.workers())))
                        .toList(),
                state.outcomes.stream()
                        .map(outcome -> List.of(outcome.request(), outcome.succeeded(), outcome.text()))
                        .toList(),
                plain(state.target),
                state.committed,
                plain(state.fallback),
                List.copyOf(state.votes),
                state.doubt,
                List.copyOf(state.untouched),
                state.shapes.entrySet().stream()
                        .map(each -> List.of(
                                each.getKey(),
                                each.getValue().stateVersion(),
                                each.getValue().hasTimers()))
                        .toList(),
                state.unstarted));
    }

    static RolloutState read(byte[] pickle) {
        Iterator<?> fields = Pickles.list(pickle).iterator();
        if (!List.of(FIRST_FORMAT, FORMAT).contains(fields.next())) {
            throw new Failure(
                    "the stage's versions were stored by a later Jetsnake than the one on this class path. Upgrade that");
        }
        RolloutState state = new RolloutState(
                (String) fields.next(), (Boolean) fields.next(), requireNonNull(release(fields.next())));
        state.execution = (Long) fields.next();
        state.members = ((Long) fields.next()).intValue();
        state.previous = release(fields.next());
        if (fields.next() instanceof List<?> trial) {
            state.trial = new RolloutState.Trial(
                    requireNonNull(release(trial.get(0))), (Double) trial.get(1), (String) trial.get(2));
        }
        ((Map<?, ?>) fields.next()).forEach((revision, name) -> state.names.put((String) revision, (String) name));
        ((Map<?, ?>) fields.next()).forEach((revision, time) -> state.staged.put((String) revision, (Long) time));
        Pickles.elements(fields.next()).stream()
                .map(Pickles::elements)
                .forEach(parts -> state.requests.add(new Request(
                        (String) parts.get(0),
                        Request.Kind.valueOf((String) parts.get(1)),
                        (Double) parts.get(2),
                        range(parts.get(3)))));
        Pickles.elements(fields.next()).stream()
                .map(Pickles::elements)
                .forEach(parts -> state.outcomes.add(new RolloutState.Outcome(
                        (String) parts.get(0), (Boolean) parts.get(1), (String) parts.get(2))));
        state.target = release(fields.next());
        state.committed = (Boolean) fields.next();
        state.fallback = release(fields.next());
        Pickles.elements(fields.next()).forEach(member -> state.votes.add((Long) member));
        state.doubt = (String) fields.next();
        Pickles.elements(fields.next()).forEach(member -> state.untouched.add((Long) member));
        Pickles.elements(fields.next()).stream()
                .map(Pickles::elements)
                .forEach(parts -> state.shapes.put(
                        (String) parts.get(0), new RolloutState.Shape((Long) parts.get(1), (Boolean) parts.get(2))));
        state.unstarted = fields.hasNext() ? (String) fields.next() : "";
        return state;
    }

    private static @Nullable Object plain(@Nullable Release release) {
        return release == null
                ? null
                : Arrays.asList(release.id(), release.revision(), plain(release.workers()), release.isShadow());
    }

    private static @Nullable Object plain(@Nullable Range range) {
        return range == null ? null : List.of(range.min(), range.max());
    }

    private static @Nullable Release release(@Nullable Object plain) {
        return plain instanceof List<?> parts
                ? new Release((String) parts.get(0), (String) parts.get(1), range(parts.get(2)), (Boolean) parts.get(3))
                : null;
    }

    private static @Nullable Range range(@Nullable Object plain) {
        return plain instanceof List<?> ends
                ? new Range(((Long) ends.get(0)).intValue(), ((Long) ends.get(1)).intValue())
                : null;
    }
}
