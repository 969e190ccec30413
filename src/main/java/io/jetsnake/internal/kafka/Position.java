package io.jetsnake.internal.kafka;

import java.io.DataOutputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Where a source stands in one partition. In a snapshot, a processor's positions are one {@code byte[]}: the format's version
 * as a byte, and then each one's topic, partition, offset and watermark as {@link DataOutputStream} writes them.
 *
 * @param offset of the next record to read
 */
record Position(String topic, int partition, long offset, long watermark) {
    private static final int FORMAT = 1;

    static byte[] write(List<Position> positions) {
        return VersionedBytes.write(FORMAT, out -> {
            for (Position position : positions) {
                out.writeUTF(position.topic);
                out.writeInt(position.partition);
                out.writeLong(position.offset);
                out.writeLong(position.watermark);
            }
        });
    }

    static List<Position> read(byte[] stored) {
        return VersionedBytes.read(FORMAT, stored, in -> {
            List<Position> positions = new ArrayList<>();
            while (in.available() > 0) {
                positions.add(new Position(in.readUTF(), in.readInt(), in.readLong(), in.readLong()));
            }
            return positions;
        });
    }
}
