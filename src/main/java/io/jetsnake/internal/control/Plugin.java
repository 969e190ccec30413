package io.jetsnake.internal.control;

import com.hazelcast.jet.core.ProcessorMetaSupplier;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The public {@code PythonPlugin}, as this layer sees it. */
public interface Plugin {
    Map<String, String> init(ProcessorMetaSupplier.Context context) throws Exception;

    void registerMetrics(BiConsumer<String, LongSupplier> registry);

    @Nullable
    Object receive(@Nullable Object message) throws Exception;

    void shutdown() throws Exception;
}
