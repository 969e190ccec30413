package io.jetsnake.internal.checkpoint;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Directories;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A directory on a disk or a shared file system. Only their owner can read what it makes. */
final class LocalStore implements Store {
    private static final String UNFINISHED = ".unfinished-";

    /** They keep the state out of a repository and out of a project's upload. */
    private static final List<String> IGNORE_LISTS = List.of(".gitignore", ".jetsnakeignore");

    private static final String IGNORE_ALL = "*\n";

    /** After this, a file that was never finished is one that a killed process has left. */
    private static final Duration MAX_WRITE_TIME = Duration.ofHours(1);

    /** The JDK copies each write into a native buffer of its size, and keeps that for the thread. */
    private static final int WRITE_BYTES = 256 << 10;

    private final Path root;

    LocalStore(Path root) {
        this.root = root;
    }

    @Override
    public byte @Nullable [] get(String name) throws IOException {
        try {
            return Files.readAllBytes(root.resolve(name));
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    @Override
    public void put(String name, byte[] content) throws IOException {
        write(name, content, (whole, file) -> Files.move(whole, file, StandardCopyOption.ATOMIC_MOVE));
    }

    /** A link is the one way to give a whole file a name only if that is free, also on NFS. */
    @Override
    public boolean create(String name, byte[] content) throws IOException {
        try {
            write(name, content, (whole, file) -> Files.createLink(file, whole));
            return true;
        } catch (FileAlreadyExistsException e) {
            if (!Files.exists(root.resolve(name))) { // A file is in the place of a folder.
                throw e;
            }
            return false;
        }
    }

    @Override
    public List<String> list(String folder) throws IOException {
        List<String> names = new ArrayList<>();
        for (Path entry : Directories.list(root.resolve(folder))) {
            String name = String.valueOf(entry.getFileName());
            if (!name.startsWith(".")) {
                names.add(name);
            } else if (name.startsWith(UNFINISHED)
                    && entry.toFile().lastModified() < System.currentTimeMillis() - MAX_WRITE_TIME.toMillis()) {
                Files.deleteIfExists(entry);
            }
        }
        return names;
    }

    @Override
    public void delete(String name) throws IOException {
        for (String list : name.isEmpty() && list("").isEmpty() ? IGNORE_LISTS : List.<String>of()) {
            Path file = root.resolve(list);
            if (file.toFile().length() == IGNORE_ALL.length()
                    && Files.readString(file).equals(IGNORE_ALL)) {
                Files.delete(file);
            }
        }
        try {
            Files.deleteIfExists(root.resolve(name));
        } catch (DirectoryNotEmptyException e) {
            // It holds something that is not ours.
        }
    }

    @Override
    public void close() {}

    private void write(String name, byte[] content, Naming naming) throws IOException {
        Path file = root.resolve(name);
        Path folder = requireNonNull(file.getParent());
        if (!Files.isDirectory(root)) {
            makeFolder(root);
            for (String list : IGNORE_LISTS) {
                Files.writeString(root.resolve(list), IGNORE_ALL);
            }
        }
        makeFolder(folder);
        Path whole = Files.createTempFile(folder, UNFINISHED, "");
        try {
            try (FileChannel channel = FileChannel.open(whole, WRITE)) {
                for (int at = 0; at < content.length; ) {
                    at += channel.write(ByteBuffer.wrap(content, at, Math.min(WRITE_BYTES, content.length - at)));
                }
                channel.force(false);
            }
            naming.apply(whole, file);
        } finally {
            Files.deleteIfExists(whole);
        }
        sync(folder);
    }

    private static void makeFolder(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            Path parent = requireNonNull(folder.getParent());
            makeFolder(parent);
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            sync(parent);
        }
    }

    private static void sync(Path folder) throws IOException {
        try (FileChannel channel = FileChannel.open(folder, READ)) {
            channel.force(true);
        }
    }

    private interface Naming {
        void apply(Path whole, Path file) throws IOException;
    }
}
