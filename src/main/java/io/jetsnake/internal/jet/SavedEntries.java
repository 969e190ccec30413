package io.jetsnake.internal.jet;

import io.jetsnake.internal.HeapGuard;
import io.jetsnake.internal.checkpoint.LiveKeys;
import io.jetsnake.internal.checkpoint.Matching.Share;
import io.jetsnake.internal.checkpoint.Run;
import io.jetsnake.internal.checkpoint.Segments;
import io.jetsnake.internal.hazelcast.SnapshotCodec;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** This member's share of a checkpoint's entries, from when they are read until their processors have taken them. */
final class SavedEntries {
    private static final int BYTES_AROUND_AN_ENTRY = 64;

    private final SnapshotCodec codec;
    private final BitSet ownPartitions = new BitSet();
    private final Map<Integer, OfSlot> slots = new HashMap<>();
    private final HeapGuard heap = new HeapGuard(
            "the checkpoint's state", "Give the members more heap with -Xmx in JAVA_OPTS, or add members");
    private long bytes;

    /** One processor's keys of a stateful Python stage, in queues of keys and states by turns, and the bytes of those. */
    record Keys(Queue<Queue<byte[]>> queues, long count, long bytes) {}

    /** Each entry is its key and then its value. */
    private final class OfSlot {
        final List<byte[]> broadcast = new ArrayList<>();
        final List<Queue<byte[]>> byPartition = queues();

        /** Those of its runs, which are not in Hazelcast's serialization. */
        final List<Queue<byte[]>> keys = queues();

        final long[] keyBytes = new long[codec.partitionCount()];
    }

    SavedEntries(SnapshotCodec codec, int[] memberPartitions) {
        this.codec = codec;
        IntStream.of(memberPartitions).forEach(ownPartitions::set);
    }

    synchronized void add(ByteBuffer segment, List<Share> shares) {
        Set<Integer> wanted = shares.stream().map(Share::restored).collect(Collectors.toSet());
        Segments.read(segment, wanted::contains, (slot, isBroadcast, key, value) -> {
            int partition = isBroadcast ? -1 : codec.partitionOf(key);
            if (isBroadcast || ownPartitions.get(partition)) {
                keep(isBroadcast ? of(slot).broadcast : of(slot).byPartition.get(partition), key, value);
            }
        });
    }

    synchronized void addKeys(int slot, List<Run> runs, Function<String, ByteBuffer> files) {
        OfSlot own = of(slot);
        LiveKeys.read(runs, files, this::ownPartitionOf, (partition, key, state) -> {
            keep(own.keys.get(partition), key, state);
            own.keyBytes[partition] += key.length + state.length;
        });
    }

    /** Hands one processor its entries for good, in queues of keys and values by turns. */
    synchronized Queue<Queue<byte[]>> take(int slot, int[] partitions) {
        Deque<Queue<byte[]>> taken = take(of(slot).byPartition, partitions);
        taken.addFirst(new ArrayDeque<>(of(slot).broadcast));
        return taken;
    }

    synchronized Keys takeKeys(int slot, int[] partitions) {
        OfSlot own = of(slot);
        Queue<Queue<byte[]>> queues = take(own.keys, partitions);
        return new Keys(
                queues,
                queues.stream().mapToLong(Queue::size).sum() / 2,
                IntStream.of(partitions).mapToLong(each -> own.keyBytes[each]).sum());
    }

    private static Deque<Queue<byte[]>> take(List<Queue<byte[]>> byPartition, int[] partitions) {
        Deque<Queue<byte[]>> taken = new ArrayDeque<>();
        for (int partition : partitions) {
            taken.add(byPartition.set(partition, new ArrayDeque<>(0)));
        }
        return taken;
    }

    private int ownPartitionOf(byte[] canonical) {
        int partition = codec.partitionOf(codec.write(canonical));
        return ownPartitions.get(partition) ? partition : LiveKeys.NOWHERE;
    }

    private void keep(Collection<byte[]> entries, byte[] key, byte[] value) {
        entries.add(key);
        entries.add(value);
        bytes += key.length + value.length + BYTES_AROUND_AN_ENTRY;
        heap.holds(bytes);
    }

    private List<Queue<byte[]>> queues() {
        return IntStream.range(0, codec.partitionCount())
                .<Queue<byte[]>>mapToObj(unused -> new ArrayDeque<>(0))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private OfSlot of(int slot) {
        OfSlot found = slots.get(slot);
        if (found == null) {
            found = new OfSlot();
            slots.put(slot, found);
        }
        return found;
    }
}
