package io.jetsnake.internal.jet;

import com.hazelcast.cluster.Address;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.ProcessorSupplier;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A connector's vertex, with the tags by which a changed job recognises it. Jobs store it. */
record TaggedSupplier(int preferredLocalParallelism, ProcessorSupplier supplier, Map<String, String> tags)
        implements ProcessorMetaSupplier {

    @Override
    public Map<String, String> getTags() {
        return tags;
    }

    @Override
    public Function<? super Address, ? extends ProcessorSupplier> get(List<Address> addresses) {
        return address -> supplier;
    }
}
