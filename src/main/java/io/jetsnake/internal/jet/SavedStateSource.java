package io.jetsnake.internal.jet;

import static java.util.Objects.requireNonNull;

import com.hazelcast.cluster.Address;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.Traverser;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.jet.pipeline.BatchSource;
import com.hazelcast.jet.pipeline.Sources;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.checkpoint.CheckpointFiles;
import io.jetsnake.internal.checkpoint.CheckpointPaths;
import io.jetsnake.internal.checkpoint.CommitLog;
import io.jetsnake.internal.checkpoint.LiveKeys;
import io.jetsnake.internal.checkpoint.Manifest;
import io.jetsnake.internal.checkpoint.Owner;
import io.jetsnake.internal.checkpoint.Slot;
import io.jetsnake.internal.state.StoredKey;
import java.io.Serial;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Reads one stateful Python stage's keys from a checkpoint, on one member. Each that has a value becomes a list of the parts of
 * its {@link StoredKey} and the stage's form, for {@code state_forms.py}. Jobs store it.
 */
public final class SavedStateSource implements ProcessorMetaSupplier {
    @Serial
    private static final long serialVersionUID = 1L;

    private final Wanted wanted;

    /**
     * Which state.
     *
     * @param root empty for the member's own
     * @param from the name of a stream, or the location of a copy
     * @param number of the checkpoint; 0 for the latest
     * @param stage its label; empty for the only one
     */
    public record Wanted(String root, String from, long number, String stage) implements Serializable {}

    private SavedStateSource(Wanted wanted) {
        this.wanted = wanted;
    }

    public static BatchSource<Object> of(Wanted wanted) {
        return Sources.batchFromProcessor("state", new SavedStateSource(wanted));
    }

    @Override
    public int preferredLocalParallelism() {
        return 1;
    }

    @Override
    public Function<? super Address, ? extends ProcessorSupplier> get(List<Address> addresses) {
        return address -> new Factory(wanted);
    }

    private record Factory(Wanted wanted) implements ProcessorSupplier {
        @Override
        public List<? extends Processor> get(int count) {
            return Stream.generate(() -> new Reader(wanted)).limit(count).toList();
        }
    }

    private static final class Reader extends AbstractProcessor {
        private final Wanted wanted;
        private final Queue<Object> unemitted = new ArrayDeque<>();
        private final Traverser<Object> keys = unemitted::poll;

        Reader(Wanted wanted) {
            this.wanted = wanted;
        }

        @Override
        public boolean isCooperative() {
            return false;
        }

        /** It takes all keys at once, since a running job soon prunes their files. */
        @Override
        protected void init(Context context) {
            if (context.globalProcessorIndex() > 0) {
                return;
            }
            String location =
                    CheckpointPaths.find(CheckpointPlan.rootOf(context.hazelcastInstance(), wanted.root), wanted.from);
            if (location.startsWith(CheckpointPaths.MEMORY)) {
                throw new JetException("There are no checkpoints to read, since snapshots are kept in memory only");
            }
            try (CheckpointFiles files = new CheckpointFiles(location)) {
                Manifest checkpoint = requireNonNull(
                        new CommitLog(files).holding(wanted.number).checkpoint());
                Slot slot = checkpoint.slots().get(indexIn(checkpoint));
                LiveKeys.read(
                        slot.runs(),
                        files::read,
                        key -> 0,
                        (unused, key, state) -> add(StoredKey.read(key, state), slot));
            } catch (Failure e) {
                throw new JetException("The state of " + wanted.from + " cannot be read: " + e.getMessage());
            }
        }

        @Override
        public boolean complete() {
            return emitFromTraverser(keys);
        }

        private void add(StoredKey stored, Slot slot) {
            if (stored.value() != null) {
                unemitted.add(Arrays.asList(
                        stored.canonical(),
                        stored.pickledKey(),
                        stored.value(),
                        slot.owner().form()));
            }
        }

        private int indexIn(Manifest checkpoint) {
            List<String> labels = checkpoint.slots().stream()
                    .filter(each -> each.owner().kind() == Owner.Kind.STEP
                            && !each.owner().form().isEmpty())
                    .map(Slot::label)
                    .toList();
            String label = wanted.stage.isEmpty() && labels.size() == 1 ? labels.get(0) : wanted.stage;
            if (!labels.contains(label)) {
                throw new Failure(
                        labels.isEmpty()
                                ? "its checkpoint has no stateful Python stage"
                                : "name one of its stateful Python stages, which are " + labels);
            }
            return checkpoint.slots().stream().map(Slot::label).toList().indexOf(label);
        }
    }
}
