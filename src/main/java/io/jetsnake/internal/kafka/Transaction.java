package io.jetsnake.internal.kafka;

import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Where the records of a sink's transaction lie in its topic. Kafka keeps them even if the transaction is aborted, so a
 * snapshot that holds this can always find out whether they were committed, and get them back if not.
 *
 * <p>In a snapshot it is a {@code byte[]}: the format's version as a byte, and then as {@link java.io.DataOutputStream} writes
 * them the id, the writer, the checksum, and each range's partition, start and end.
 *
 * @param id is shared only with a transaction that is sent in this one's place
 * @param writer the index of the processor that has sent it
 * @param checksum the sum of its records' {@linkplain #checksumOf checksums}
 * @param ranges those of one partition are in order
 */
record Transaction(String id, int writer, long checksum, List<Range> ranges) {
    private static final int FORMAT = 1;

    /** Offsets without a gap. The end is the one after the last. */
    record Range(int partition, long start, long end) {}

    static long checksumOf(byte @Nullable [] key, byte @Nullable [] value) {
        CRC32C checksum = new CRC32C();
        if (key != null) {
            checksum.update(key);
        }
        if (value != null) {
            checksum.update(value);
        }
        return checksum.getValue();
    }

    static Transaction read(byte[] stored) {
        return VersionedBytes.read(FORMAT, stored, in -> {
            Transaction transaction = new Transaction(in.readUTF(), in.readInt(), in.readLong(), new ArrayList<>());
            while (in.available() > 0) {
                transaction.ranges.add(new Range(in.readInt(), in.readLong(), in.readLong()));
            }
            return transaction;
        });
    }

    byte[] write() {
        return VersionedBytes.write(FORMAT, out -> {
            out.writeUTF(id);
            out.writeInt(writer);
            out.writeLong(checksum);
            for (Range range : ranges) {
                out.writeInt(range.partition);
                out.writeLong(range.start);
                out.writeLong(range.end);
            }
        });
    }

    long size() {
        return ranges.stream().mapToLong(range -> range.end - range.start).sum();
    }
}
