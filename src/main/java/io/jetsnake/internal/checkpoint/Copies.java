package io.jetsnake.internal.checkpoint;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Failure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Copies a checkpoint. A copy is a stream's directory like any other, with one checkpoint that depends on nothing else. */
public final class Copies {
    /** A running job may prune the checkpoint while it is read. */
    private static final int ATTEMPTS = 5;

    private Copies() {}

    /** Copies the checkpoint of this number, or for 0 the latest, to a location that has none. */
    public static Manifest copy(CheckpointFiles from, long number, CheckpointFiles to) {
        CommitLog source = new CommitLog(from);
        CommitLog target = new CommitLog(to);
        if (target.lastNumber() != 0) {
            throw taken(to);
        }
        for (int attempt = 1; ; attempt++) {
            LogRecord held = source.holding(number);
            try {
                String lineage = newLineage();
                Manifest copied = copyFiles(from, requireNonNull(held.checkpoint()), to, 1);
                Notes.write(to, lineage, 0, 0, Notes.read(from, held.lineage()));
                if (!target.append(new LogRecord(1, 0, 0, 0, List.of(), lineage, "", 0, 0, copied))) {
                    throw taken(to);
                }
                return copied;
            } catch (CheckpointFiles.Damaged e) {
                if (attempt == ATTEMPTS || source.holding(number).number() == held.number()) {
                    throw e;
                }
            }
        }
    }

    /** Returns the checkpoint as the record of this number is to hold it. */
    static Manifest copyFiles(CheckpointFiles from, Manifest checkpoint, CheckpointFiles to, long number) {
        String prefix = newLineage() + "-";
        Map<String, String> names = new HashMap<>();
        try {
            for (String file : checkpoint.files().toList()) {
                String name = Segments.nameOf(number, 0, prefix + names.size());
                to.write(name, List.of(from.read(file)));
                names.put(file, name);
            }
        } catch (CheckpointFiles.Damaged e) {
            names.values().forEach(to::delete);
            throw e;
        }
        return checkpoint.moved(number, file -> requireNonNull(names.get(file)));
    }

    static String newLineage() {
        return UUID.randomUUID().toString().replace("-", "").substring(16);
    }

    private static Failure taken(CheckpointFiles to) {
        return new Failure(
                "there are checkpoints in " + to.location() + " already. Delete them, or choose another place");
    }
}
