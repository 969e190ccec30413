package io.jetsnake.internal.project;

import io.jetsnake.internal.Sha256;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.ref.Cleaner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.List;

/**
 * A packed project in the submitter's temporary directory.
 *
 * <p>The {@code File} object owns the content: once no pipeline holds that object, the file is emptied. The empty
 * file stays until the JVM exits, because a {@code JobConfig} that is used again uploads all its earlier attachments.
 */
public record Upload(File file, String sha256) {
    private static final Cleaner CLEANER = Cleaner.create();

    public static Upload of(List<ProjectFiles.Entry> entries) throws IOException {
        Path path = Files.createTempFile("jetsnake-upload-", ".zip");
        File file = path.toFile();
        file.deleteOnExit();
        CLEANER.register(file, emptying(file.getPath()));
        try (OutputStream out = Files.newOutputStream(path)) {
            return new Upload(file, pack(entries, out));
        }
    }

    /** Returns the archive's SHA-256. */
    public static String pack(List<ProjectFiles.Entry> entries, OutputStream out) throws IOException {
        MessageDigest digest = Sha256.newDigest();
        Archive.pack(entries, new BufferedOutputStream(new DigestOutputStream(out, digest), 1 << 16));
        return Sha256.hex(digest);
    }

    private static Runnable emptying(String path) {
        return () -> {
            try {
                Files.write(Path.of(path), new byte[0], StandardOpenOption.TRUNCATE_EXISTING);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }
}
