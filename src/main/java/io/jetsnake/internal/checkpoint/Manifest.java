package io.jetsnake.internal.checkpoint;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one checkpoint holds.
 *
 * @param number that of its record in the log
 * @param id is shared only with its copies
 * @param cluster the id of the cluster that took it
 * @param members how many took part
 * @param bytes of its segments and runs
 * @param schemas Hazelcast's Compact schemas, which its entries may name
 */
public record Manifest(
        long number,
        String id,
        Instant time,
        String cluster,
        int members,
        long bytes,
        List<String> segments,
        List<Slot> slots,
        List<byte[]> schemas) {

    static Manifest read(Document stored) {
        return new Manifest(
                stored.number("number"),
                stored.text("id"),
                Instant.ofEpochMilli(stored.number("time")),
                stored.text("cluster"),
                (int) stored.number("members"),
                stored.number("bytes"),
                stored.list("segments", String.class),
                stored.documents("slots", Slot::read),
                stored.list("schemas", byte[].class));
    }

    Map<String, Object> stored() {
        return Map.of(
                "number", number,
                "id", id,
                "time", time.toEpochMilli(),
                "cluster", cluster,
                "members", members,
                "bytes", bytes,
                "segments", segments,
                "slots", slots.stream().map(Slot::stored).toList(),
                "schemas", schemas);
    }

    /** The runs that a share gets from the checkpoint that its job starts from, if any. */
    public static List<Run> runsOf(@Nullable Manifest base, Matching.Share share) {
        return base == null || share.restored() < 0
                ? List.of()
                : base.slots.get(share.restored()).runs();
    }

    /** Of its steps. */
    public long keys() {
        return slots.stream()
                .filter(slot -> slot.owner().kind() == Owner.Kind.STEP)
                .mapToLong(Slot::keys)
                .sum();
    }

    Stream<String> files() {
        Stream<String> ofRuns =
                slots.stream().flatMap(slot -> slot.runs().stream()).flatMap(run -> run.segments().stream());
        Stream<String> kept = slots.stream().flatMap(slot -> slot.files().values().stream());
        return Stream.of(segments.stream(), ofRuns, kept).flatMap(names -> names);
    }

    /** For a copy, whose files have other names. */
    Manifest moved(long newNumber, UnaryOperator<String> newName) {
        return new Manifest(
                newNumber,
                id,
                time,
                cluster,
                members,
                bytes,
                segments.stream().map(newName).toList(),
                slots.stream().map(slot -> moved(slot, newName)).toList(),
                schemas);
    }

    private static Slot moved(Slot slot, UnaryOperator<String> newName) {
        Map<String, String> files = new HashMap<>(slot.files());
        files.replaceAll((own, stored) -> newName.apply(stored));
        Map<String, Object> kept = new HashMap<>(slot.kept());
        kept.put(Slot.FILES, files);
        return slot.holding(slot.entries(), slot.keys(), kept)
                .withRuns(slot.runs().stream().map(run -> run.moved(newName)).toList());
    }
}
