package io.jetsnake.cli.remote;

import com.hazelcast.jet.pipeline.BatchSource;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.Sink;
import com.hazelcast.jet.pipeline.SinkBuilder;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.SourceBuilder;
import java.io.BufferedWriter;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The parts of a Python program's pipelines that need code on the members. */
public final class Connectors {
    private Connectors() {}

    /**
     * The lines of a file, or of the files in a directory that match the pattern, in the order of their names.
     *
     * @param everyMember whether each member has files of its own; if not, one member reads them
     */
    public static BatchSource<String> lines(String path, String glob, String encoding, boolean everyMember) {
        if (!encoding.matches("\\w[\\w.:+-]*") || !Charset.isSupported(encoding)) {
            throw new IllegalArgumentException("Java knows no encoding '" + encoding + "'");
        }
        var builder = SourceBuilder.batch("files", context -> new FileLines(Path.of(path), glob, encoding, everyMember))
                .<String>fillBufferFn(FileLines::fill)
                .destroyFn(FileLines::close);
        return (everyMember ? builder.distributed(1) : builder).build();
    }

    /** For items that are lists of a key and something else. */
    public static GeneralStage<Object> rebalanceByKey(GeneralStage<Object> stage) {
        return stage.rebalance(pair -> ((List<?>) pair).get(0));
    }

    /** For items that are lists of a position and a run of outputs. One processor emits the runs in order. */
    public static GeneralStage<Object> inOrder(GeneralStage<Object> stage) {
        return ((BatchStage<Object>) stage)
                .groupingKey(pair -> "all")
                .customTransform("order", InOrder::new)
                .setLocalParallelism(1);
    }

    /** Jet's own sink names its files alike for every job, so that two at once would mix their lines. */
    public static Sink<Object> newFiles(String directory, String prefix) {
        return SinkBuilder.sinkBuilder(
                        "files",
                        context -> Files.newBufferedWriter(Files.createDirectories(Path.of(directory))
                                .resolve(prefix + context.globalProcessorIndex())))
                .receiveFn((writer, line) -> writer.append((String) line).append('\n'))
                .flushFn(BufferedWriter::flush)
                .destroyFn(BufferedWriter::close)
                .build();
    }

    /** For items that are lists of a key and a value. Jobs that release 0.1.0 has stored hold these lambdas. */
    public static Sink<Object> map(String name) {
        return Sinks.map(name, pair -> ((List<?>) pair).get(0), pair -> ((List<?>) pair).get(1));
    }
}
