package io.jetsnake.internal.checkpoint;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jetsnake.internal.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The files of one stream's checkpoints. Any thread may use it. Every fault is a {@link Failure} that names the file.
 *
 * <pre>
 * +----------+------------+---------+-------------------------------------+
 * | JETSNAKE | format, u8 | content | CRC-32C of all before, big-endian   |
 * +----------+------------+---------+-------------------------------------+
 * </pre>
 */
public final class CheckpointFiles implements AutoCloseable {
    private static final byte[] MAGIC = "JETSNAKE".getBytes(US_ASCII);
    private static final byte FORMAT = 1;
    private static final int HEAD = MAGIC.length + 1;

    private final String location;
    private final Store store;

    /** A file is not as it was written, or is gone. */
    public static final class Damaged extends Failure {
        final String file;

        Damaged(String file, String path, String fault) {
            super("the checkpoint's file " + path + " is " + fault);
            this.file = file;
        }
    }

    public CheckpointFiles(String location) {
        this(location, CheckpointPaths.open(location));
    }

    CheckpointFiles(String location, Store store) {
        this.location = location;
        this.store = store;
    }

    public String location() {
        return location;
    }

    public ByteBuffer read(String name) {
        ByteBuffer content = find(name);
        if (content == null) {
            throw new Damaged(name, pathOf(name), "missing");
        }
        return content;
    }

    /** Null if there is no such file. */
    @Nullable
    ByteBuffer find(String name) {
        byte[] file =
                call("read", name, () -> Optional.ofNullable(store.get(name))).orElse(null);
        if (file == null) {
            return null;
        }
        int end = file.length - Integer.BYTES;
        if (end < HEAD
                || !Arrays.equals(file, 0, MAGIC.length, MAGIC, 0, MAGIC.length)
                || ByteBuffer.wrap(file).getInt(end) != checksum(file, end)) {
            throw new Damaged(name, pathOf(name), "damaged");
        }
        if (file[MAGIC.length] != FORMAT) {
            throw new Failure("the checkpoint's file " + pathOf(name) + " has the format " + file[MAGIC.length]
                    + ", which only a later release of Jetsnake reads. Upgrade this one");
        }
        return ByteBuffer.wrap(file, HEAD, end - HEAD).slice();
    }

    public void write(String name, List<ByteBuffer> content) {
        call("write", name, () -> {
            store.put(name, sealed(content));
            return true;
        });
    }

    /** Returns false if the file exists with other content. An earlier try may have written it, and lost its answer. */
    boolean create(String name, byte[] content) {
        byte[] file = sealed(List.of(ByteBuffer.wrap(content)));
        return call("write", name, () -> store.create(name, file) || Arrays.equals(store.get(name), file));
    }

    List<String> list(String folder) {
        return call("list", folder, () -> store.list(folder));
    }

    void delete(String name) {
        call("delete", name, () -> {
            store.delete(name);
            return true;
        });
    }

    @Override
    public void close() {
        store.close();
    }

    String pathOf(String name) {
        return name.isEmpty() ? location : location + "/" + name;
    }

    private <T> T call(String verb, String name, Call<T> call) {
        try {
            return call.make();
        } catch (IOException e) {
            throw new Failure("cannot " + verb + " " + pathOf(name) + ": " + reasonOf(e));
        }
    }

    private static String reasonOf(IOException error) {
        if (error instanceof AccessDeniedException || error instanceof FileAlreadyExistsException) {
            return error instanceof AccessDeniedException ? "permission denied" : error.getMessage() + " is no folder";
        }
        String reason = error instanceof FileSystemException own ? own.getReason() : error.getMessage();
        return reason == null ? error.toString() : reason;
    }

    private static byte[] sealed(List<ByteBuffer> content) {
        int end = HEAD + content.stream().mapToInt(ByteBuffer::remaining).sum();
        byte[] bytes = new byte[end + Integer.BYTES];
        ByteBuffer file = ByteBuffer.wrap(bytes).put(MAGIC).put(FORMAT);
        content.forEach(piece -> file.put(piece.duplicate()));
        file.putInt(checksum(bytes, end));
        return bytes;
    }

    private static int checksum(byte[] file, int end) {
        CRC32C checksum = new CRC32C();
        checksum.update(file, 0, end);
        return (int) checksum.getValue();
    }

    private interface Call<T> {
        T make() throws IOException;
    }
}
