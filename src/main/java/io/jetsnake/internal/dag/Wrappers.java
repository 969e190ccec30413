package io.jetsnake.internal.dag;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.Vertex;
import com.hazelcast.jet.impl.processor.ProcessorWrapper;
import com.hazelcast.jet.impl.util.WrappingProcessorMetaSupplier;

/** Puts a processor of ours around one of Jet's. A job stores the function, so that is a record whose name and parts stay. */
final class Wrappers {
    private Wrappers() {}

    static void add(Vertex vertex, FunctionEx<Processor, Processor> wrap) {
        vertex.updateMetaSupplier(supplier -> new WrappingProcessorMetaSupplier(supplier, wrap));
    }

    static Processor innermost(Processor processor) {
        return processor instanceof ProcessorWrapper wrapper ? innermost(wrapper.getWrapped()) : processor;
    }
}
