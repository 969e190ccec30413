package io.jetsnake.internal.jet;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.hazelcast.core.HazelcastInstance;
import io.jetsnake.internal.hazelcast.JobStorage;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Keeps values for later: in memory up to a bound, and beyond it in a temporary file. */
public final class Spill implements Closeable {
    private static final long MEMORY_BYTES = 16 << 20;

    private final Supplier<HazelcastInstance> member;
    private @Nullable FileChannel file;
    private long inMemory;
    private int inFile;

    public Spill(Supplier<HazelcastInstance> member) {
        this.member = member;
    }

    /** What this returns gives the value back, once. */
    public <T> Supplier<T> keep(T value, long bytes) {
        if (inMemory + bytes <= MEMORY_BYTES) {
            inMemory += bytes;
            return () -> {
                inMemory -= bytes;
                return value;
            };
        }
        try {
            return write(JobStorage.serialize(member.get(), value));
        } catch (IOException e) {
            throw new UncheckedIOException("results that came early cannot be kept in java.io.tmpdir", e);
        }
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }

    private <T> Supplier<T> write(byte[] bytes) throws IOException {
        if (file == null) {
            file = FileChannel.open(Files.createTempFile("jetsnake-", null), READ, WRITE, DELETE_ON_CLOSE);
        }
        FileChannel open = file;
        long start = open.size();
        int length = bytes.length;
        Channels.newOutputStream(open.position(start)).write(bytes);
        inFile++;
        return () -> read(open, start, length);
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private <T> T read(FileChannel open, long start, int length) {
        try {
            byte[] bytes = Channels.newInputStream(open.position(start)).readNBytes(length);
            if (--inFile == 0) {
                open.truncate(0);
            }
            return (T) JobStorage.deserialize(member.get(), bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
