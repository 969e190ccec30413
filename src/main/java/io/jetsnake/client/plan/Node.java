package io.jetsnake.client.plan;

import io.jetsnake.PythonServiceConfig;
import io.jetsnake.client.member.FileLines;
import org.jspecify.annotations.Nullable;

/** One source, stage or sink of a {@link Plan}. It names the node that it reads by that one's id. */
public sealed interface Node {
    String id();

    /** What the process sends. */
    record Items(String id) implements Node {}

    /** Lines of text. */
    record ReadFiles(String id, FileLines.Factory files) implements Node {}

    /** A map's entries. */
    record ReadMap(String id, String map) implements Node {}

    /** What is put into a map. If it is ordered, one key's updates stay so, and no stage has more processors than the last. */
    record ReadJournal(String id, String map, boolean fromOldest, boolean ordered, int parallelism) implements Node {}

    /** Spreads items over all members. By key, they are lists that start with that. */
    record Rebalance(String id, String input, boolean byKey) implements Node {}

    /** The steps of a Python program that share a worker. */
    record Steps(String id, String input, String name, int parallelism, PythonServiceConfig config) implements Node {}

    /** Passes the value of each entry through a project's handler. Without a map for errors, a bad record fails the job. */
    record MapValues(
            String id,
            String input,
            int parallelism,
            PythonServiceConfig config,
            @Nullable String errorMap) implements Node {}

    /** Undoes what parallel workers have done to the order of {@link Items}. */
    record RestoreOrder(String id, String input) implements Node {}

    /** Back to the process. */
    record Results(String id, String input) implements Node {}

    /** Takes lists of a key, a value, and whether the key's type stands. */
    record WriteMap(String id, String input, String map) implements Node {}

    /** Takes lines of text. */
    record WriteFiles(String id, String input, String directory) implements Node {}
}
