package io.jetsnake.internal.jet;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.checkpoint.CommitLog;
import io.jetsnake.internal.checkpoint.LogRecord;
import io.jetsnake.internal.checkpoint.Notes;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** This member's file of {@link Notes}. A running job reads notes from its metadata, which has those of all members. */
final class DurableNotes {
    /** Before a note's key in the job's metadata. */
    static final String IN_METADATA = "jetsnake.note.1.";

    private final CheckpointDisk disk;
    private final LogRecord start;
    private final int member;
    private final Map<String, Object> notes;
    private final AtomicBoolean isQueued = new AtomicBoolean();

    DurableNotes(CheckpointDisk disk, LogRecord start, int member, Map<String, Object> earlier) {
        this.disk = disk;
        this.start = start;
        this.member = member;
        this.notes = new ConcurrentHashMap<>(earlier);
    }

    /** @param isOwn whether they are this job's, whose metadata may then have later ones */
    static void load(ConcurrentMap<String, Object> metadata, Map<String, Object> notes, boolean isOwn) {
        notes.forEach((key, value) -> {
            if (isOwn) {
                metadata.putIfAbsent(IN_METADATA + key, value);
            } else {
                metadata.put(IN_METADATA + key, value);
            }
        });
    }

    /** Returns once every later execution is sure to see the note, or throws a {@link Failure}. */
    void set(String key, Object value) {
        notes.put(key, value);
        disk.await(() -> {
            write();
            new CommitLog(disk.files()).checkHeld(start);
        });
    }

    /** For notes without which a later execution is only slower, or stops and says so. */
    void setSoon(Map<String, Object> added) {
        notes.putAll(added);
        if (!isQueued.getAndSet(true)) {
            disk.execute(() -> {
                isQueued.set(false);
                try {
                    if (new CommitLog(disk.files()).find(start.number()) != null) { // Or the directory would be back.
                        write();
                    }
                } catch (Failure e) {
                    // They go with the next note, and the next checkpoint reports the disk's fault.
                }
            });
        }
    }

    private void write() {
        Notes.write(disk.files(), start.lineage(), start.number(), member, new HashMap<>(notes));
    }
}
