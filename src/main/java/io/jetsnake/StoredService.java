package io.jetsnake;

import com.hazelcast.function.BiFunctionEx;
import com.hazelcast.function.ConsumerEx;
import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.jet.pipeline.ServiceFactory;
import io.jetsnake.internal.jet.JobServices;
import io.jetsnake.internal.jet.PythonStages;
import io.jetsnake.internal.spec.StageSettings;
import java.io.File;
import java.util.HashMap;
import java.util.Map;

/**
 * What the cluster keeps of {@link PythonService#factory} for as long as its job exists: this and the two types within it.
 * Their names and components never change.
 *
 * @param settings from {@link StageSettings#toStored}, with their format
 */
record StoredService(Map<String, Object> settings) implements FunctionEx<ProcessorSupplier.Context, PythonService<?>> {
    @SuppressWarnings("unchecked")
    static <R> ServiceFactory<?, PythonService<R>> factory(StageSettings settings) {
        Map<String, File> attachments = new HashMap<>();
        ServiceFactory<PythonService<?>, PythonService<?>> factory =
                ServiceFactory.<PythonService<?>>withCreateContextFn(new StoredService(
                                PythonStages.prepare(attachments, settings).toStored()))
                        .withDestroyContextFn(new Stop())
                        .withCreateServiceFn(new Same())
                        .toNonCooperative();
        for (Map.Entry<String, File> file : attachments.entrySet()) {
            factory = factory.withAttachedFile(file.getKey(), file.getValue());
        }
        return (ServiceFactory<?, PythonService<R>>) (ServiceFactory<?, ?>) factory;
    }

    @Override
    public PythonService<?> applyEx(ProcessorSupplier.Context context) {
        return new PythonService<>(
                JobServices.start(StageSettings.fromStored(settings), context, PythonService.Errors::new),
                context.hazelcastInstance());
    }

    private record Same() implements BiFunctionEx<Processor.Context, PythonService<?>, PythonService<?>> {
        @Override
        public PythonService<?> applyEx(Processor.Context context, PythonService<?> shared) {
            return shared;
        }
    }

    private record Stop() implements ConsumerEx<PythonService<?>> {
        @Override
        public void acceptEx(PythonService<?> service) {
            service.closeWithJob();
        }
    }
}
