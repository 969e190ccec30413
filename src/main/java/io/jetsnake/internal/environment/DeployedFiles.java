package io.jetsnake.internal.environment;

import io.jetsnake.internal.Deadline;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a set-up has put on disk, where a cleaner of temporary files may remove it under a long job. */
public final class DeployedFiles {
    private final Inventory environment;
    private final Inventory writable;

    /** @param writable the directories in which the handler itself may remove files; they may lie within the others */
    DeployedFiles(List<Path> all, List<Path> writable, Deadline deadline) {
        this.environment = Inventory.of(all, Set.copyOf(writable), deadline);
        this.writable = Inventory.of(writable, Set.of(), deadline);
    }

    /** One that only a stranger would remove. */
    public Optional<Path> missingFromEnvironment() {
        return environment.firstMissing();
    }

    /** One that the handler may have removed on purpose. */
    public Optional<Path> missingFromProject() {
        return writable.firstMissing();
    }
}
