package io.jetsnake.internal.jet;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Threads;
import io.jetsnake.internal.control.ClusterCallbacks;
import io.jetsnake.internal.control.DiagnosticsReporter;
import io.jetsnake.internal.hazelcast.Executions;
import io.jetsnake.internal.hazelcast.OffloadPool;
import io.jetsnake.internal.runtime.Placement;
import io.jetsnake.internal.service.Service;
import io.jetsnake.internal.spec.StageSettings;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A {@link Service} within a job: one for each member and vertex. */
public final class JobServices {
    private static final Duration GUARD_INTERVAL = Duration.ofSeconds(5);

    private JobServices() {}

    /** For a supplier's {@code init}. The function makes the errors from a text that names the stage and the member. */
    public static Service start(
            StageSettings given, ProcessorSupplier.Context context, Function<String, Service.Errors> errors) {
        StageSettings settings =
                Service.forCalls(given.inJob(JobGuard.isGuaranteed(context)), context.localParallelism());
        JobMetadata.migrate(settings, context);
        DiagnosticsReporter reporter = Placements.reporterOf(context);
        Placement placement = Placements.of(settings, context, reporter.activity());
        StartNotice notice = new StartNotice(context);
        notice.relayTermination(new CompletableFuture<>());
        Service service = new Service(
                settings,
                placement,
                Placements.callbacks(settings, context, null, placement.logs(), ClusterCallbacks.Scope.SUBMITTED),
                errors.apply(Placements.describe(context)),
                reporter::close);
        reporter.open();
        HazelcastInstance member = context.hazelcastInstance();
        try {
            OffloadPool.block(
                    member,
                    () -> service.awaitStart(() -> {
                        if (!Executions.isExecuting(member, context.executionId())) {
                            throw new CancellationException();
                        }
                        notice.throwIfPosted();
                    }));
        } catch (JetException e) {
            notice.postFailure(e);
            throw e;
        }
        reporter.stageHasStarted();
        Threads.start("service", () -> closeAfterExecution(service, context));
        return service;
    }

    /** Jet may end an execution during {@code init}, and never closes a service that it is given after that. */
    private static void closeAfterExecution(Service service, ProcessorSupplier.Context context) {
        while (!Deadline.isDoneWithin(service.closed(), GUARD_INTERVAL)) {
            if (!Executions.isExecuting(context.hazelcastInstance(), context.executionId())) {
                service.close(false);
            }
        }
    }
}
