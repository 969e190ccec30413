package io.jetsnake.internal.service;

import io.jetsnake.internal.environment.Deployment;
import io.jetsnake.internal.project.ProjectFiles;
import io.jetsnake.internal.project.Upload;
import io.jetsnake.internal.runtime.Uploads;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A standalone service's project, as it was at the start. The files have no names, so not even a killed JVM leaves them. */
final class LocalArchives implements Uploads.Packer, Deployment.Attachments, AutoCloseable {
    private final List<FileChannel> files = new CopyOnWriteArrayList<>();

    @Override
    public Uploads.Packed pack(List<ProjectFiles.Entry> entries) throws IOException {
        FileChannel file = FileChannel.open(
                Files.createTempFile("jetsnake-upload-", ".zip"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        files.add(file);
        String sha256 = Upload.pack(entries, new BufferedOutputStream(Channels.newOutputStream(file)) {
            @Override
            public void close() throws IOException {
                flush();
            }
        });
        return new Uploads.Packed(sha256, Integer.toString(files.size() - 1));
    }

    /** One set-up runs at a time, so one position for each file will do. */
    @Override
    public InputStream open(String id) throws IOException {
        return new BufferedInputStream(
                Channels.newInputStream(files.get(Integer.parseInt(id)).position(0))) {
            @Override
            public void close() {}
        };
    }

    @Override
    public void close() {
        try {
            for (FileChannel file : files) {
                file.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
