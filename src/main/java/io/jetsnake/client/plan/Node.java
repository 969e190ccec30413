package io.jetsnake.client.plan;

import io.jetsnake.PythonServiceConfig;
import io.jetsnake.client.member.Kafka;
import io.jetsnake.client.member.OutputFolder;
import io.jetsnake.client.member.Watermarks;
import io.jetsnake.client.records.CsvFile;
import io.jetsnake.client.records.FileChunks;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One source, stage or sink of a {@link Plan}. It names the nodes that it reads by their ids. */
public sealed interface Node {
    String id();

    /** What the process sends. */
    record Items(String id) implements Node {}

    /** Chunks of rows. */
    record ReadFiles(String id, FileChunks.Factory files) implements Node {}

    /** Kafka's records. */
    record ReadKafka(String id, Kafka.Topics topics, int parallelism) implements Node {}

    /** The one item that sets a source in Python going. */
    record Start(String id, boolean isStream, int parallelism) implements Node {}

    /** A map's entries. */
    record ReadMap(String id, String map) implements Node {}

    /** What is put into a map. */
    record ReadJournal(String id, String map, boolean fromOldest, int parallelism) implements Node {}

    /** Makes lists of a journal's entries, with their partitions. */
    record WithPartitions(String id, String input) implements Node {}

    /** Spreads items over all members. By key, they are envelopes. */
    record Rebalance(String id, String input, boolean byKey) implements Node {}

    /** The steps of a Python program that share a worker. */
    record Steps(String id, String input, String name, int parallelism, PythonServiceConfig config, boolean isKeyed)
            implements Node {}

    /** A stage's outputs for one sink of bad or late items, or with the number 0, all others. */
    record Side(String id, String input, int side) implements Node {}

    /** Gives a stream the times that Python has worked out. */
    record Timestamps(String id, String input, Watermarks.Factory watermarks) implements Node {}

    /** The items of all inputs. */
    record Union(String id, List<String> inputs) implements Node {}

    /** Matches items by their keys. The right input is bounded. */
    record Join(String id, String left, String right) implements Node {}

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

    /** Takes lines of text. The names of a bounded job's files have the prefix. */
    record WriteFiles(String id, String input, String directory, String prefix) implements Node {}

    /** Takes maps of cells. */
    record WriteCsv(String id, String input, CsvFile.Factory files) implements Node {}

    /** Takes Kafka's records. */
    record WriteKafka(String id, String input, Kafka.Topics topic) implements Node {}

    /** For a stage whose workers do the writing. */
    record Discard(String id, String input) implements Node {}

    /** Has a folder checked before the job, and its output appear after it. */
    record Folder(String id, OutputFolder folder) implements Node {}
}
