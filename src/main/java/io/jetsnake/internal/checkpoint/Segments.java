package io.jetsnake.internal.checkpoint;

import java.nio.ByteBuffer;
import java.util.function.IntPredicate;

/**
 * The files with a checkpoint's entries. Each is a run of blocks, and a block has entries of one slot. Keys and values are in
 * Hazelcast's serialization. The numbers are big-endian ints.
 *
 * <pre>
 * block: | slot | length of its entries | entry ... |
 * entry: | 1 if every processor gets it, or 0, u8 | key's length | key | value's length | value |
 * </pre>
 */
public final class Segments {
    static final String FOLDER = "data";

    private static final int BLOCK_HEAD = 2 * Integer.BYTES;
    private static final int ENTRY_HEAD = 1 + 2 * Integer.BYTES;

    private Segments() {}

    /** Gets a segment's entries in their order. */
    public interface Visitor {
        void visit(int slot, boolean isBroadcast, byte[] key, byte[] value);
    }

    /**
     * The name of a file that is written for a checkpoint. Pruning spares those of later executions and later attempts.
     *
     * @param attempt counts the execution's checkpoints, also those that have failed
     */
    public static String nameOf(long start, long attempt, String rest) {
        return FOLDER + "/" + start + "-" + attempt + "-" + rest;
    }

    public static void read(ByteBuffer segment, IntPredicate wantsSlot, Visitor visitor) {
        while (segment.hasRemaining()) {
            int slot = segment.getInt();
            int end = segment.getInt() + segment.position();
            while (wantsSlot.test(slot) && segment.position() < end) {
                visitor.visit(slot, segment.get() == 1, take(segment), take(segment));
            }
            segment.position(end);
        }
    }

    private static byte[] take(ByteBuffer in) {
        byte[] field = new byte[in.getInt()];
        in.get(field);
        return field;
    }

    /** Gathers one processor's entries. */
    public static final class Block {
        private static final int FIRST_SIZE = 1 << 10;
        private static final int FULL_SIZE = 256 << 10;

        private final int slot;
        private ByteBuffer bytes = ByteBuffer.allocate(FIRST_SIZE).position(BLOCK_HEAD);
        private long entries;
        private long keys;

        public Block(int slot) {
            this.slot = slot;
        }

        public void add(boolean isBroadcast, byte[] key, byte[] value) {
            int size = ENTRY_HEAD + key.length + value.length;
            if (bytes.remaining() < size) {
                bytes = ByteBuffer.allocate(Math.addExact(FULL_SIZE, size)).put(bytes.flip());
            }
            bytes.put((byte) (isBroadcast ? 1 : 0))
                    .putInt(key.length)
                    .put(key)
                    .putInt(value.length)
                    .put(value);
            entries++;
            keys += isBroadcast ? 0 : 1;
        }

        /** A full one takes no more. */
        public boolean isFull() {
            return bytes.position() >= FULL_SIZE;
        }

        int slot() {
            return slot;
        }

        long entries() {
            return entries;
        }

        long keys() {
            return keys;
        }

        ByteBuffer finish() {
            return bytes.putInt(0, slot)
                    .putInt(Integer.BYTES, bytes.position() - BLOCK_HEAD)
                    .flip();
        }
    }
}
