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

/** A {@link Ledger} as it is stored: a pickled list of plain values, the first of which is the format. */
final class LedgerFormat {
    private static final long FORMAT = 2;
    /** It lacks the last field. */
    private static final long FIRST_FORMAT = 1;

    private LedgerFormat() {}

    static byte[] write(Ledger ledger) {
        Ledger.Trial trial = ledger.trial;
        return pickle(Arrays.asList(
                FORMAT,
                ledger.stage,
                ledger.isStateful,
                plain(ledger.current),
                ledger.execution,
                ledger.members,
                plain(ledger.previous),
                trial == null ? null : Arrays.asList(plain(trial.release()), trial.share(), trial.error()),
                ledger.names,
                ledger.staged,
                ledger.requests.stream()
                        .map(request -> Arrays.asList(
                                request.id(), request.kind().name(), request.share(), plain(request.workers())))
                        .toList(),
                ledger.outcomes.stream()
                        .map(outcome -> List.of(outcome.request(), outcome.succeeded(), outcome.text()))
                        .toList(),
                plain(ledger.target),
                ledger.committed,
                plain(ledger.fallback),
                List.copyOf(ledger.votes),
                ledger.doubt,
                List.copyOf(ledger.untouched),
                ledger.shapes.entrySet().stream()
                        .map(each -> List.of(
                                each.getKey(),
                                each.getValue().stateVersion(),
                                each.getValue().hasTimers()))
                        .toList(),
                ledger.unstarted));
    }

    static Ledger read(byte[] pickle) {
        Iterator<?> fields = list(unpickle(pickle)).iterator();
        if (!List.of(FIRST_FORMAT, FORMAT).contains(fields.next())) {
            throw new Failure(
                    "the stage's versions were stored by a later Jetsnake than the one on this class path. Upgrade that");
        }
        Ledger ledger =
                new Ledger((String) fields.next(), (Boolean) fields.next(), requireNonNull(release(fields.next())));
        ledger.execution = (Long) fields.next();
        ledger.members = ((Long) fields.next()).intValue();
        ledger.previous = release(fields.next());
        if (fields.next() instanceof List<?> trial) {
            ledger.trial = new Ledger.Trial(
                    requireNonNull(release(trial.get(0))), (Double) trial.get(1), (String) trial.get(2));
        }
        ((Map<?, ?>) fields.next()).forEach((revision, name) -> ledger.names.put((String) revision, (String) name));
        ((Map<?, ?>) fields.next()).forEach((revision, time) -> ledger.staged.put((String) revision, (Long) time));
        list(fields.next()).stream()
                .map(LedgerFormat::list)
                .forEach(parts -> ledger.requests.add(new Request(
                        (String) parts.get(0),
                        Request.Kind.valueOf((String) parts.get(1)),
                        (Double) parts.get(2),
                        range(parts.get(3)))));
        list(fields.next()).stream()
                .map(LedgerFormat::list)
                .forEach(parts -> ledger.outcomes.add(
                        new Ledger.Outcome((String) parts.get(0), (Boolean) parts.get(1), (String) parts.get(2))));
        ledger.target = release(fields.next());
        ledger.committed = (Boolean) fields.next();
        ledger.fallback = release(fields.next());
        list(fields.next()).forEach(member -> ledger.votes.add((Long) member));
        ledger.doubt = (String) fields.next();
        list(fields.next()).forEach(member -> ledger.untouched.add((Long) member));
        list(fields.next()).stream()
                .map(LedgerFormat::list)
                .forEach(parts -> ledger.shapes.put(
                        (String) parts.get(0), new Ledger.Shape((Long) parts.get(1), (Boolean) parts.get(2))));
        ledger.unstarted = fields.hasNext() ? (String) fields.next() : "";
        return ledger;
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
