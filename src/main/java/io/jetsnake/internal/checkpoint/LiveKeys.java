package io.jetsnake.internal.checkpoint;

import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** Reads a slot's keys from its {@link Run}s, of which it holds only a few segments at a time however many there are. */
public final class LiveKeys {
    /** The place of a key that is not wanted. */
    public static final int NOWHERE = -1;

    private LiveKeys() {}

    /** Gets each key once, with its latest state. */
    public interface Visitor {
        void visit(int place, byte[] key, byte[] state);
    }

    /** Keys that were removed are left out. */
    public static void read(
            List<Run> runs, Function<String, ByteBuffer> files, ToIntFunction<byte[]> placeOf, Visitor visitor) {
        List<List<Run>> groups = MergedRuns.groupsOf(runs);
        Set<ByteBuffer> inLaterGroups = new HashSet<>();
        for (int group = groups.size() - 1; group >= 0; group--) {
            for (MergedRuns merged = new MergedRuns(groups.get(group), files); merged.next(); ) {
                byte[] key = merged.key();
                int place = placeOf.applyAsInt(key);
                boolean isLatest = place != NOWHERE
                        && (group > 0
                                ? inLaterGroups.add(ByteBuffer.wrap(key))
                                : inLaterGroups.isEmpty() || !inLaterGroups.contains(ByteBuffer.wrap(key)));
                if (isLatest && !merged.isRemoved()) {
                    visitor.visit(place, key, merged.state());
                }
            }
        }
    }
}
