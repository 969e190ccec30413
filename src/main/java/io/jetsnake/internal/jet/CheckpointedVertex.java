package io.jetsnake.internal.jet;

import static java.util.Objects.requireNonNull;

import com.hazelcast.cluster.Address;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.jet.core.processor.Processors;
import io.jetsnake.internal.checkpoint.Matching.Share;
import java.io.Serial;
import java.security.Permission;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A vertex of a job with checkpoints. Either its processors save into those, or it only makes initial states, and is left out
 * once the checkpoint has them. If the members keep snapshots in memory, it changes nothing. Jobs store it.
 *
 * @param seeded the stateful vertices whose initial states it makes; none for a vertex that saves
 */
public record CheckpointedVertex(ProcessorMetaSupplier vertex, List<String> seeded) implements ProcessorMetaSupplier {
    @Override
    public Permission getRequiredPermission() {
        return vertex.getRequiredPermission();
    }

    @Override
    public Map<String, String> getTags() {
        return vertex.getTags();
    }

    @Override
    public int preferredLocalParallelism() {
        return vertex.preferredLocalParallelism();
    }

    @Override
    public boolean initIsCooperative() {
        return vertex.initIsCooperative();
    }

    @Override
    public void init(ProcessorMetaSupplier.Context context) throws Exception {
        vertex.init(context);
    }

    @Override
    public Function<? super Address, ? extends ProcessorSupplier> get(List<Address> addresses) {
        Function<? super Address, ? extends ProcessorSupplier> suppliers = vertex.get(addresses);
        return address -> new OnEachMember(suppliers.apply(address), seeded);
    }

    @Override
    public boolean closeIsCooperative() {
        return vertex.closeIsCooperative();
    }

    @Override
    public void close(@Nullable Throwable error) throws Exception {
        vertex.close(error);
    }

    private static final class OnEachMember implements ProcessorSupplier {
        @Serial
        private static final long serialVersionUID = 1L;

        private final ProcessorSupplier supplier;
        private final List<String> seeded;

        private transient volatile ProcessorSupplier.@Nullable Context context;
        private transient volatile boolean saves;
        private transient volatile boolean isLeftOut;

        OnEachMember(ProcessorSupplier supplier, List<String> seeded) {
            this.supplier = supplier;
            this.seeded = seeded;
        }

        @Override
        public void init(ProcessorSupplier.Context given) throws Exception {
            CheckpointPlan plan = CheckpointPlan.of(given);
            context = given;
            saves = plan != null && seeded.isEmpty();
            isLeftOut = plan != null
                    && !seeded.isEmpty()
                    && seeded.stream().map(plan::shareOf).noneMatch(OnEachMember::isDue);
            if (!isLeftOut) {
                supplier.init(given);
            }
        }

        @Override
        public Collection<? extends Processor> get(int count) {
            if (isLeftOut) {
                return Stream.generate(Processors.noopP()).limit(count).toList();
            }
            if (!saves) {
                return supplier.get(count);
            }
            MemberCheckpoints checkpoints = MemberCheckpoints.of(requireNonNull(context));
            int slot = checkpoints.plan.indexOf(requireNonNull(context).vertexName());
            return supplier.get(count).stream()
                    .map(processor -> new CheckpointedProcessor(processor, checkpoints, slot))
                    .toList();
        }

        @Override
        public boolean closeIsCooperative() {
            return supplier.closeIsCooperative();
        }

        @Override
        public void close(@Nullable Throwable error) throws Exception {
            if (!isLeftOut) {
                supplier.close(error);
            }
        }

        /** A stateful vertex without a share is in a bounded branch, which starts over. */
        private static boolean isDue(@Nullable Share share) {
            return share == null || share.seeds();
        }
    }
}
