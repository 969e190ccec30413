package io.jetsnake.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jetsnake.client.Resources;
import io.jetsnake.client.UsageException;
import io.jetsnake.client.records.Format;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.UUID;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** Output that replaces its file only once it is complete. Standard output, pipes and devices are written directly. */
public final class OutputFile {
    private static final int TYPE_BITS = 0xF000;
    private static final int FIFO = 0x1000;
    private static final int SOCKET = 0xC000;

    private final Writer writer;
    private final @Nullable Path draft;
    private final Path target;

    private OutputFile(OutputStream out, @Nullable Path draft, Path target) {
        this.writer = new BufferedWriter(new OutputStreamWriter(out, UTF_8), 1 << 16);
        this.draft = draft;
        this.target = target;
    }

    /** Null and "-" mean standard output. */
    public static OutputFile open(@Nullable Path file, Resources resources) throws Exception {
        return resources.open(() -> create(file), OutputFile::discard);
    }

    public Writer writer() {
        return writer;
    }

    public void commit() throws IOException {
        writer.flush();
        if (draft != null) {
            writer.close();
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    /** Writing to a pipe or a socket fails only if its reader has gone, for which the JDK has no exception of its own. */
    public boolean isPipe() {
        try {
            int type = (Integer) Files.getAttribute(target, "unix:mode") & TYPE_BITS;
            return type == FIFO || type == SOCKET;
        } catch (IOException | UnsupportedOperationException e) {
            return false;
        }
    }

    private static OutputFile create(@Nullable Path file) throws IOException {
        if (file == null || file.toString().equals("-")) {
            return new OutputFile(new FileOutputStream(FileDescriptor.out), null, Path.of("/dev/fd/1"));
        }
        boolean exists = Files.exists(file);
        if (Files.isDirectory(file) || (exists && !Files.isWritable(file))) {
            throw new UsageException("cannot write to " + file
                    + (Files.isDirectory(file) ? ": it is a directory" : ": permission denied"));
        }
        if (exists
                && (!Files.isRegularFile(file)
                        || file.toAbsolutePath().toString().matches("/dev/(std\\w+|fd/\\d+)"))) {
            return new OutputFile(new FileOutputStream(file.toFile(), true), null, file);
        }
        Path target = exists ? file.toRealPath() : file.toAbsolutePath();
        Path draft = target.resolveSibling("." + target.getFileName() + "." + UUID.randomUUID() + ".part");
        try {
            Files.createFile(draft);
        } catch (IOException e) {
            throw new UsageException("cannot write to " + file + ": its directory does not exist, or is not writable");
        }
        if (exists && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
            Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
        }
        OutputStream out = new FileOutputStream(draft.toFile());
        return new OutputFile(Format.isGzip(file) ? new GZIPOutputStream(out, 1 << 16) : out, draft, target);
    }

    private void discard() throws IOException {
        if (draft != null) {
            Files.deleteIfExists(draft);
        }
    }
}
