package io.jetsnake.internal.project;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Sha256;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;

/** Builds a cache key from texts and from the content of files. */
public final class Fingerprint {
    private final MessageDigest digest = Sha256.newDigest();

    public Fingerprint add(String text) {
        digest.update((text.length() + ":" + text).getBytes(UTF_8));
        return this;
    }

    /** A file, or the files that a directory would upload. Where it lies plays no part. */
    public Fingerprint addContent(Path root, Deadline deadline) throws IOException {
        for (ProjectFiles.Entry entry : ProjectFiles.of(root, "")) {
            deadline.check("reading " + root.getFileName());
            add(entry.name() + " " + entry.size() + " " + entry.executable());
            if (!entry.directory()) {
                Files.copy(entry.source(), new DigestOutputStream(OutputStream.nullOutputStream(), digest));
            }
        }
        return this;
    }

    /** Like {@link #addContent}, by size and time of change, for what may be too large to read at every start. */
    public Fingerprint addStamps(Path root) throws IOException {
        for (ProjectFiles.Entry entry : ProjectFiles.of(root, "")) {
            add(entry.name() + " " + entry.size() + " "
                    + (entry.directory() ? "" : Files.getLastModifiedTime(entry.source())));
        }
        return this;
    }

    /** 128 bits: the key becomes part of paths, and a shebang has little room. */
    public String key() {
        return Sha256.hex(digest).substring(0, 32);
    }
}
