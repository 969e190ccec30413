package io.jetsnake.internal.environment;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.PermanentFailure;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.project.FileLocation;
import io.jetsnake.internal.project.FileSource;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The {@code local:} files that a stage links rather than copies, and so may find changed under a later worker. */
public final class LocalFiles {
    private final Inventory linked;
    private final Inventory project;
    private final Logs logs;

    private LocalFiles(Inventory linked, Inventory project, Logs logs) {
        this.linked = linked;
        this.project = project;
        this.logs = logs;
    }

    /** As they are now. */
    public static LocalFiles of(StageSettings settings, Logs logs, Deadline deadline) {
        List<FileSource> linked =
                settings.sources().subList(1, settings.sources().size());
        return new LocalFiles(take(linked, deadline), take(List.of(settings.get(Setting.PROJECT)), deadline), logs);
    }

    public void checkLinked(Deadline deadline) {
        check(linked, deadline);
    }

    /** The project is copied, so this matters only before it is copied again. */
    public void checkProject(Deadline deadline) {
        check(project, deadline);
    }

    private void check(Inventory atStart, Deadline deadline) {
        Inventory now = atStart.again(deadline);
        Optional<Path> changed = atStart.firstChangedIn(now);
        if (changed.isPresent()) {
            throw new PermanentFailure(
                    changed.get() + " has changed since this job started, so a new worker would not give "
                            + "the answers that the others did. Start the job again to use the new file. If the file is "
                            + "meant to change, have the handler open it by its absolute path, and do not add it");
        }
        atStart.firstAddedIn(now)
                .ifPresent(file -> logs.warning(
                        file + " is new since this job started. A new worker may use it, though the others did not"));
    }

    private static Inventory take(List<FileSource> sources, Deadline deadline) {
        return Inventory.throughLinks(
                sources.stream()
                        .map(FileSource::location)
                        .filter(location -> location.kind() == FileLocation.Kind.LOCAL)
                        .map(location -> Path.of(location.path()))
                        .toList(),
                deadline);
    }
}
