package io.jetsnake.internal.project;

import org.jspecify.annotations.Nullable;

/**
 * A project or an extra file, and how a member gets it.
 *
 * @param name what it is called on the member; empty for a project directory
 * @param sha256 of a download, if the user gave one, or of an upload's archive
 * @param attachment the id under which an upload is attached to the job
 */
public record FileSource(
        String name,
        FileLocation location,
        @Nullable String sha256,
        @Nullable String attachment) {

    /** Reading a stored job runs this too, so a member can rely on it. */
    public FileSource {
        if (name.equals(".") || name.equals("..") || name.contains("/") || name.contains("\0")) {
            throw new IllegalArgumentException("'" + name + "' is not a plain file name");
        }
    }

    public FileSource(String name, FileLocation location) {
        this(name, location, null, null);
    }
}
