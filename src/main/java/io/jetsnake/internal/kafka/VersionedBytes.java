package io.jetsnake.internal.kafka;

import com.hazelcast.function.ConsumerEx;
import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.JetException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;

/** The bytes of a snapshot's entry, which begin with the version of their format. */
final class VersionedBytes {
    private VersionedBytes() {}

    static byte[] write(int format, ConsumerEx<DataOutputStream> content) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(format);
        content.accept(new DataOutputStream(bytes));
        return bytes.toByteArray();
    }

    static <T> T read(int format, byte[] stored, FunctionEx<DataInputStream, T> content) {
        if (stored[0] != format) {
            throw new JetException("the snapshot is from a later Kafka connector than this job's. Upgrade that");
        }
        return content.apply(new DataInputStream(new ByteArrayInputStream(stored, 1, stored.length - 1)));
    }
}
