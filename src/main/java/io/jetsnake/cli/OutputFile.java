package io.jetsnake.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import org.jspecify.annotations.Nullable;

/** Output that replaces its file only once it is complete. Standard output, pipes and devices are written directly. */
public final class OutputFile {
    private final Writer writer;
    private final @Nullable Path draft;
    private final @Nullable Path target;

    private OutputFile(OutputStream out, @Nullable Path draft, @Nullable Path target) {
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
        if (draft != null && target != null) {
            writer.close();
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    private static OutputFile create(@Nullable Path file) throws IOException {
        if (file == null || file.toString().equals("-")) {
            return new OutputFile(new FileOutputStream(FileDescriptor.out), null, null);
        }
        boolean exists = Files.exists(file);
        if (Files.isDirectory(file) || (exists && !Files.isWritable(file))) {
            throw Stop.mistake("cannot write to " + file
                    + (Files.isDirectory(file) ? ": it is a directory" : ": permission denied"));
        }
        if (exists
                && (!Files.isRegularFile(file)
                        || file.toAbsolutePath().toString().matches("/dev/(std\\w+|fd/\\d+)"))) {
            return new OutputFile(new FileOutputStream(file.toFile(), true), null, null);
        }
        Path target = exists ? file.toRealPath() : file.toAbsolutePath();
        Path draft = target.resolveSibling("." + target.getFileName() + "." + UUID.randomUUID() + ".part");
        try {
            Files.createFile(draft);
        } catch (IOException e) {
            throw Stop.mistake("cannot write to " + file + ": its directory does not exist, or is not writable");
        }
        if (exists && Files.getFileAttributeView(target, PosixFileAttributeView.class) != null) {
            Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
        }
        return new OutputFile(new FileOutputStream(draft.toFile()), draft, target);
    }

    private void discard() throws IOException {
        if (draft != null) {
            Files.deleteIfExists(draft);
        }
    }
}
