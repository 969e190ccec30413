package io.jetsnake.internal.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.project.ClassPath;
import io.jetsnake.internal.project.FileSource;
import io.jetsnake.internal.project.ProjectFiles;
import io.jetsnake.internal.project.Upload;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Packs the files of a stage that are on the submitter's machine. */
public final class Uploads {
    private static final int LARGEST_FILES_SHOWN = 5;

    private Uploads() {}

    /** An archive, and the id under which {@link Placement#attachments} opens it. */
    public record Packed(String sha256, String id) {}

    /** Makes an archive, and keeps it. */
    public interface Packer {
        Packed pack(List<ProjectFiles.Entry> entries) throws IOException;
    }

    /** The function keeps a temporary file, and returns its id. */
    public static StageSettings attach(StageSettings settings, Function<Upload, String> attach) throws IOException {
        return pack(settings, entries -> {
            Upload upload = Upload.of(entries);
            return new Packed(upload.sha256(), attach.apply(upload));
        });
    }

    public static StageSettings pack(StageSettings settings, Packer packer) throws IOException {
        try (ClassPath resources = new ClassPath()) {
            Map<FileSource, List<ProjectFiles.Entry>> uploads = new HashMap<>();
            for (FileSource source : settings.sources()) {
                if (source.location().isUploaded()) {
                    uploads.put(source, ProjectFiles.of(source.location().open(resources), source.name()));
                }
            }
            checkSize(uploads.values().stream().flatMap(List::stream).toList(), settings.get(Setting.MAX_UPLOAD_SIZE));
            Map<FileSource, FileSource> attached = new HashMap<>();
            for (FileSource source : uploads.keySet()) {
                Packed packed = packer.pack(requireNonNull(uploads.get(source)));
                attached.put(source, new FileSource(source.name(), source.location(), packed.sha256(), packed.id()));
            }
            return settings.withSources(source -> attached.getOrDefault(source, source));
        }
    }

    private static void checkSize(List<ProjectFiles.Entry> entries, long limit) {
        long size = entries.stream().mapToLong(ProjectFiles.Entry::size).sum();
        if (size > limit) {
            String largest = entries.stream()
                    .filter(entry -> !entry.directory())
                    .sorted(Comparator.comparingLong(ProjectFiles.Entry::size).reversed())
                    .limit(LARGEST_FILES_SHOWN)
                    .map(entry -> "\n  " + entry.name() + " (" + entry.size() + " bytes)")
                    .collect(joining());
            throw new Failure("it has " + size + " bytes, over the limit of " + limit + ". List what is not needed in "
                    + ".jetsnakeignore, give large files to addFile as http: or local:, or call setMaxUploadSize. "
                    + "The largest files are:" + largest);
        }
    }
}
