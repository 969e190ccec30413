package io.jetsnake.cli.gateway;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.JournalInitialPosition;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Sources;
import com.hazelcast.jet.pipeline.StreamStage;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import io.jetsnake.cli.remote.Connectors;
import io.jetsnake.cli.remote.EachMember;
import io.jetsnake.cli.remote.MapEntries;
import io.jetsnake.cli.remote.Parcels;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A pipeline as Python builds it: one read, then steps, then one write. */
public final class Plan {
    private final Parcels parcels;
    private final Pipeline pipeline = Pipeline.create();
    private final Pipeline trial = Pipeline.create();
    private @Nullable GeneralStage<Object> last;
    private int lastParallelism = 1;
    private boolean takesItems;
    private boolean givesResults;

    Plan(Parcels parcels) {
        this.parcels = parcels;
    }

    public void readItems() {
        takesItems = true;
        advanceTo(pipeline.readFrom(parcels.source()));
    }

    public void readFiles(String path, String glob, String encoding, boolean everyMember) {
        advanceTo(pipeline.readFrom(Connectors.lines(path, glob, encoding, everyMember)));
    }

    public void readMap(String name) {
        advanceTo(pipeline.readFrom(Sources.map(name)));
    }

    /** Where updates of one key must not overtake each other, Jet allows no stage more processors than the last. */
    public void readJournal(String name, boolean fromOldest, boolean ordered, int parallelism) {
        JournalInitialPosition start =
                fromOldest ? JournalInitialPosition.START_FROM_OLDEST : JournalInitialPosition.START_FROM_CURRENT;
        advanceTo(MapEntries.journal(pipeline.setPreserveOrder(ordered), name, start, parallelism));
    }

    public void rebalance(boolean byKey) {
        advanceTo(byKey ? Connectors.rebalanceByKey(last()) : last().rebalance());
    }

    public void python(PythonServiceConfig config, String name, int parallelism) {
        GeneralStage<Object> stage = last() instanceof StreamStage<Object> stream
                ? stream.apply(PythonTransforms.flatMapUsingPython(config, Object.class))
                : ((BatchStage<Object>) last()).apply(PythonTransforms.flatMapUsingPythonBatch(config, Object.class));
        lastParallelism = parallelism;
        advanceTo(stage.setName(name).setLocalParallelism(parallelism));
    }

    /** Has the step tried without input before a job that stays is submitted. */
    public void tryFirst(PythonServiceConfig config, String name) {
        EachMember.addStart(trial, config, name);
    }

    public void restoreOrder() {
        lastParallelism = 1;
        advanceTo(Connectors.inOrder(last()));
    }

    public void writeResults() {
        givesResults = true;
        last().writeTo(parcels.sink());
    }

    public void writeMap(String name) {
        MapEntries.writeTo(last(), name, lastParallelism);
    }

    public void writeFiles(String directory) {
        // By the time, so that the files of several actions are read back in their order.
        String prefix = "part-" + System.currentTimeMillis() + "-"
                + UUID.randomUUID().toString().substring(0, 8) + "-";
        last().writeTo(last() instanceof StreamStage ? Sinks.files(directory) : Connectors.newFiles(directory, prefix));
    }

    Pipeline pipeline() {
        return pipeline;
    }

    Pipeline trial() {
        return trial;
    }

    Parcels parcels() {
        return parcels;
    }

    boolean takesItems() {
        return takesItems;
    }

    boolean givesResults() {
        return givesResults;
    }

    private GeneralStage<Object> last() {
        return requireNonNull(last, "nothing is read yet");
    }

    @SuppressWarnings("unchecked")
    private void advanceTo(GeneralStage<?> stage) {
        last = (GeneralStage<Object>) stage;
    }
}
