package io.jetsnake.internal.checkpoint;

import io.jetsnake.internal.codec.Pickles;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;

/**
 * Plain values that sources and sinks have to keep between checkpoints, such as that a transaction was committed. Each member of
 * each execution has a file of its own, which it replaces. Later executions and higher members have the last word.
 */
public final class Notes {
    /** A note whose key begins with this outlasts a fresh start too. */
    public static final String LASTING = "lasting/";

    /** With a member's index: the id of the last checkpoint whose output that member's sinks have committed. */
    public static final String SETTLED = "settled/";

    /** The number of the last start record whose execution has ended in order. */
    public static final String CLOSED = "closed";

    private static final String FOLDER = "notes";

    private Notes() {}

    /** What the keys of one slot's notes begin with. */
    public static String prefixOf(Slot slot) {
        return "slot/" + slot.key().length() + ":" + slot.key() + "/";
    }

    /** Whether it is a slot's note, but for none of these. A source with subjects ends each key with an {@code @} and one of them. */
    static boolean isOrphan(String key, List<Slot> slots) {
        return key.startsWith("slot/")
                && slots.stream()
                        .filter(slot -> key.startsWith(prefixOf(slot)))
                        .map(Slot::owner)
                        .noneMatch(owner -> owner.kind() != Owner.Kind.SOURCE
                                || owner.subjects().isEmpty()
                                || owner.subjects().stream().anyMatch(subject -> key.endsWith("@" + subject)));
    }

    public static Map<String, Object> read(CheckpointFiles files, String lineage) {
        while (true) {
            Map<String, Object> notes = new HashMap<>();
            boolean isWhole = true;
            for (String name : files.list(FOLDER).stream().sorted().toList()) {
                if (name.startsWith(lineage + "-")) {
                    ByteBuffer content = files.find(FOLDER + "/" + name);
                    isWhole &= content != null; // Otherwise a later file has taken its notes over meanwhile.
                    notes.putAll(
                            content == null ? Map.of() : Document.read(content).fields());
                }
            }
            if (isWhole) {
                return notes;
            }
        }
    }

    public static void write(CheckpointFiles files, String lineage, long start, int member, Map<String, Object> notes) {
        files.write(
                String.format(Locale.ROOT, "%s/%s-%012d-%05d", FOLDER, lineage, start, member),
                List.of(ByteBuffer.wrap(Pickles.of(notes))));
    }

    /** Whether nothing in the checkpoint still waits for a sink's commit. */
    static boolean isSettled(Map<String, Object> notes, Manifest checkpoint) {
        return IntStream.range(0, checkpoint.members())
                .allMatch(member -> checkpoint.id().equals(notes.get(SETTLED + member)));
    }

    /** The test gets each file's lineage and start. */
    static void deleteIf(CheckpointFiles files, BiPredicate<String, Long> isOld) {
        for (String name : files.list(FOLDER)) {
            String[] parts = name.split("-", -1);
            if (name.matches("\\w+-\\d{12}-\\d{5}") && isOld.test(parts[0], Long.valueOf(parts[1]))) {
                files.delete(FOLDER + "/" + name);
            }
        }
    }
}
