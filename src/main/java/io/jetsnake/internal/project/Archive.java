package io.jetsnake.internal.project;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/** The zip in which a project travels. Both directions stream, and equal content gives equal bytes. */
public final class Archive {
    /** An empty extra field with our own id, since a streamed zip does not show Unix modes. */
    private static final byte[] EXECUTABLE = {'J', 'x', 0, 0};

    private static final LocalDateTime FIXED_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

    private Archive() {}

    public static void pack(List<ProjectFiles.Entry> entries, OutputStream target) throws IOException {
        try (ZipOutputStream zip = new ZipOutputStream(target)) {
            zip.setLevel(Deflater.NO_COMPRESSION); // Jet compresses what it uploads.
            for (ProjectFiles.Entry entry : entries) {
                ZipEntry header = new ZipEntry(entry.directory() ? entry.name() + "/" : entry.name());
                header.setTimeLocal(FIXED_TIME);
                header.setExtra(entry.executable() ? EXECUTABLE : null);
                zip.putNextEntry(header);
                if (!entry.directory()) {
                    Files.copy(entry.source(), zip);
                }
            }
        }
    }

    public static void unpack(InputStream source, Path directory, Deadline deadline) throws IOException {
        try (ZipInputStream zip = new ZipInputStream(source)) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path path = resolveInside(directory, entry.getName());
                Files.createDirectories(entry.isDirectory() ? path : path.getParent());
                if (!entry.isDirectory()) {
                    write(zip, path, Arrays.equals(entry.getExtra(), EXECUTABLE), deadline);
                }
            }
        }
    }

    /** Does what packing and unpacking would, for files that are already on this machine. */
    public static void copy(List<ProjectFiles.Entry> entries, Path directory, Deadline deadline) throws IOException {
        for (ProjectFiles.Entry entry : entries) {
            Path path = resolveInside(directory, entry.name());
            if (entry.directory()) {
                Files.createDirectory(path);
            } else {
                try (InputStream content = Files.newInputStream(entry.source())) {
                    write(content, path, entry.executable(), deadline);
                }
            }
        }
    }

    private static void write(InputStream content, Path file, boolean executable, Deadline deadline)
            throws IOException {
        byte[] buffer = new byte[1 << 16];
        try (OutputStream out = Files.newOutputStream(file)) {
            for (int count; (count = content.readNBytes(buffer, 0, buffer.length)) > 0; ) {
                deadline.check("copying the project");
                out.write(buffer, 0, count);
            }
        }
        if (executable && !file.toFile().setExecutable(true)) {
            throw new IOException("cannot make " + file + " executable");
        }
    }

    private static Path resolveInside(Path directory, String name) {
        Path path;
        try {
            path = directory.resolve(name).normalize();
        } catch (InvalidPathException e) {
            throw new Failure("this member cannot create the file '" + name + "'. If the name is not ASCII, "
                    + "start the member in a UTF-8 locale, such as LANG=C.UTF-8");
        }
        if (!path.startsWith(directory)) {
            throw new Failure("the archive entry '" + name + "' points outside the project directory");
        }
        return path;
    }
}
