package io.jetsnake.internal.versions;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.Binder;
import io.jetsnake.internal.codec.Conversions;
import io.jetsnake.internal.codec.PickleReader;
import io.jetsnake.internal.codec.ValueWriter;
import io.jetsnake.internal.spec.Range;
import java.nio.ByteBuffer;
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

    static byte[] write(RolloutState rolloutState) {
        RolloutState.Trial trial = rolloutState.trial;
        return pickle(Arrays.asList(
                FORMAT,
                rolloutState.stage,
                rolloutState.isStateful,
                plain(rolloutState.current),
                rolloutState.execution,
                rolloutState.members,
                plain(rolloutState.previous),
                trial == null ? null : Arrays.asList(plain(trial.release()), trial.share(), trial.error()),
                rolloutState.names,
                rolloutState.staged,
                rolloutState.requests.stream()
                        .map(request -> Arrays.asList(
                                request.id(), request.kind().name(), request.share(), plain(request.workers())))
                        .toList(),
                rolloutState.outcomes.stream()
                        .map(outcome -> List.of(outcome.request(), outcome.succeeded(), outcome.text()))
                        .toList(),
                plain(rolloutState.target),
                rolloutState.committed,
                plain(rolloutState.fallback),
                List.copyOf(rolloutState.votes),
                rolloutState.doubt,
                List.copyOf(rolloutState.untouched),
                rolloutState.shapes.entrySet().stream()
                        .map(each -> List.of(
                                each.getKey(),
                                each.getValue().stateVersion(),
                                each.getValue().hasTimers()))
                        .toList(),
                rolloutState.unstarted));
    }

    static RolloutState read(byte[] pickle) {
        Iterator<?> fields = list(unpickle(pickle)).iterator();
        if (!List.of(FIRST_FORMAT, FORMAT).contains(fields.next())) {
            throw new Failure(
                    "the stage's versions were stored by a later Jetsnake than the one on this class path. Upgrade that");
        }
        RolloutState rolloutState = new RolloutState(
                (String) fields.next(), (Boolean) fields.next(), requireNonNull(release(fields.next())));
        rolloutState.execution = (Long) fields.next();
        rolloutState.members = ((Long) fields.next()).intValue();
        rolloutState.previous = release(fields.next());
        if (fields.next() instanceof List<?> trial) {
            rolloutState.trial = new RolloutState.Trial(
                    requireNonNull(release(trial.get(0))), (Double) trial.get(1), (String) trial.get(2));
        }
        ((Map<?, ?>) fields.next())
                .forEach((revision, name) -> rolloutState.names.put((String) revision, (String) name));
        ((Map<?, ?>) fields.next())
                .forEach((revision, time) -> rolloutState.staged.put((String) revision, (Long) time));
        list(fields.next()).stream()
                .map(RolloutStateFormat::list)
                .forEach(parts -> rolloutState.requests.add(new Request(
                        (String) parts.get(0),
                        Request.Kind.valueOf((String) parts.get(1)),
                        (Double) parts.get(2),
                        range(parts.get(3)))));
        list(fields.next()).stream()
                .map(RolloutStateFormat::list)
                .forEach(parts -> rolloutState.outcomes.add(new RolloutState.Outcome(
                        (String) parts.get(0), (Boolean) parts.get(1), (String) parts.get(2))));
        rolloutState.target = release(fields.next());
        rolloutState.committed = (Boolean) fields.next();
        rolloutState.fallback = release(fields.next());
        list(fields.next()).forEach(member -> rolloutState.votes.add((Long) member));
        rolloutState.doubt = (String) fields.next();
        list(fields.next()).forEach(member -> rolloutState.untouched.add((Long) member));
        list(fields.next()).stream()
                .map(RolloutStateFormat::list)
                .forEach(parts -> rolloutState.shapes.put(
                        (String) parts.get(0), new RolloutState.Shape((Long) parts.get(1), (Boolean) parts.get(2))));
        rolloutState.unstarted = fields.hasNext() ? (String) fields.next() : "";
        return rolloutState;
    }

    static byte[] pickle(Object plain) {
        return ValueWriter.pickle(plain, Integer.MAX_VALUE, Conversions.DEFAULT);
    }

    static Object unpickle(byte[] pickle) {
        return requireNonNull(PickleReader.read(ByteBuffer.wrap(pickle)));
    }

    static List<?> list(@Nullable Object plain) {
        return requireNonNull(Binder.elementsOf(plain));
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
