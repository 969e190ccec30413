package io.jetsnake.internal.checkpoint;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Files under one location, by names with slashes. A file appears whole or not at all, and has been made durable when its write
 * returns. Any thread may use a store. A job keeps its S3 jar while its members are upgraded, so these methods stay as they are.
 */
public interface Store extends AutoCloseable {
    /** Null if there is no such file. */
    byte @Nullable [] get(String name) throws IOException;

    void put(String name, byte[] content) throws IOException;

    /** Returns false if the file exists. Of any number of callers on any machines, one gets true. */
    boolean create(String name, byte[] content) throws IOException;

    /** The names of the files and folders directly in a folder, which need not exist. The top's name is empty. */
    List<String> list(String folder) throws IOException;

    /** The file need not exist. */
    void delete(String name) throws IOException;

    @Override
    void close();
}
