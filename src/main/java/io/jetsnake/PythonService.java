package io.jetsnake;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.pipeline.ServiceFactories;
import com.hazelcast.jet.pipeline.ServiceFactory;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.hazelcast.OffloadPool;
import io.jetsnake.internal.service.Responder;
import io.jetsnake.internal.service.Service;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A pool of Python workers that answers single requests, in any JVM or within a Jet job. It runs the same projects as a
 * stage does, and calls that wait at the same time reach the handler as one batch. Any thread may use it.
 *
 * <pre>{@code
 * try (PythonService<Double> scorer = PythonService.start(config.setWorkers(1, 8), Double.class)) {
 *     double score = scorer.call(payment);
 * }
 * }</pre>
 *
 * <p>Choose {@link #start} when a caller waits for each answer, as in a web application. Choose {@link #factory} to mix
 * Python calls with Java logic in one stage of a job. To transform every item of a pipeline, {@link PythonTransforms} costs
 * less for each item, and can keep state.
 *
 * <p>A call fails with
 *
 * <ul>
 *   <li>{@link PythonCallException} if the handler raises for its item, crashes on it or passes the call timeout, or if
 *       the item or its result cannot be converted. To find that item, the others of its batch may be run again.
 *   <li>{@link RejectedExecutionException}, at once, if the queue is full or the service is closed.
 *   <li>{@link JetException} for a fault that no item has caused, such as {@code jetsnake.Fatal} or a worker that cannot be
 *       replaced.
 * </ul>
 *
 * @param <R> the type of the results
 */
public final class PythonService<R> implements AutoCloseable {
    private final Responder service;
    /** Null unless a job owns the service. */
    private final @Nullable HazelcastInstance member;

    PythonService(Responder service, @Nullable HazelcastInstance member) {
        this.service = service;
        this.member = member;
    }

    /**
     * Sets the project up on this machine, and returns once the workers have imported the handler. It needs Hazelcast's jar,
     * but no instance. There is one worker, unless {@link PythonServiceConfig#setWorkers} asks for more. An interrupt
     * cancels the start.
     *
     * @throws JetException if the set-up or the import fails
     */
    public static <R> PythonService<R> start(PythonServiceConfig cfg, Class<R> resultType) {
        StageSettings settings = settingsOf(cfg, resultType);
        if (settings.hasStandIn()) {
            return new PythonService<>(new StandIn(settings).asService(), null);
        }
        if (!settings.get(Setting.LOOKUP_MAPS).isEmpty()) {
            throw new InvalidPythonServiceConfigException(
                    "addLookupMap needs a cluster. Use PythonService.factory in a job, or put the values into the items");
        }
        return new PythonService<>(
                Service.standalone(settings, new Errors("Python service " + settings.handlerName())), null);
    }

    /**
     * Returns a factory for {@code mapUsingServiceAsync} and the other stages that use a service. Each such stage has one
     * pool on each member, with a worker for each unit of its local parallelism unless {@link
     * PythonServiceConfig#setWorkers} says otherwise. The project is packed now, and goes with the job.
     *
     * <p>The factory is non-cooperative, so the stage's function may also wait in {@link #call}.
     */
    public static <R> ServiceFactory<?, PythonService<R>> factory(PythonServiceConfig cfg, Class<R> resultType) {
        StageSettings settings = settingsOf(cfg, resultType);
        if (settings.hasStandIn()) {
            StandIn standIn = new StandIn(settings);
            return ServiceFactories.sharedService(
                            context -> new PythonService<R>(standIn.asService(), context.hazelcastInstance()))
                    .toNonCooperative();
        }
        return StoredService.factory(settings);
    }

    /**
     * Waits for the item's result. An interrupt cancels the call.
     *
     * @throws CancellationException if the thread is interrupted, which it then remains
     */
    public R call(Object item) {
        return await(submit(item, false));
    }

    /**
     * Like {@link #call(Object)}, but gives up after this long. The worker is not stopped; that is what {@link
     * PythonServiceConfig#setCallTimeout} is for.
     */
    public R call(Object item, Duration deadline) throws TimeoutException {
        long nanos = nanosOf(deadline);
        if (nanos <= 0) {
            throw late(deadline);
        }
        CompletableFuture<R> result = submit(item, false);
        try {
            if (!Deadline.isDoneWithin(result, Duration.ofNanos(nanos)) && result.cancel(false)) {
                throw late(deadline);
            }
        } catch (Deadline.Passed interrupted) {
            result.cancel(false);
        }
        return await(result);
    }

    /**
     * Returns at once. Do not change the item until the future is done. Cancelling the future withdraws a call that still
     * waits; one that has reached a worker runs on, and its result is dropped. Dependent actions run on the service's own
     * few threads, so give those that block an executor.
     */
    public CompletableFuture<R> callAsync(Object item) {
        return submit(item, true);
    }

    /** Like {@link #callAsync(Object)}, but after this long the call is given up, and fails with a {@link TimeoutException}. */
    public CompletableFuture<R> callAsync(Object item, Duration deadline) {
        long nanos = nanosOf(deadline);
        return nanos <= 0
                ? CompletableFuture.failedFuture(late(deadline))
                : typed(service.callWithin(requireNonNull(item, "item must not be null"), nanos, () -> late(deadline)));
    }

    /** The current values of the metrics that a stage has, and of the handler's own, each summed over the workers. */
    public Map<String, Long> metrics() {
        return service.metrics();
    }

    /**
     * Refuses new calls, gives the others the clean-up timeout to finish, closes the handlers and runs {@code cleanup.sh}.
     * An interrupt fails the calls that are left. For a service from {@link #factory} this does nothing, since Jet closes
     * that.
     *
     * @throws JetException if a handler's {@code close()} fails
     */
    @Override
    public void close() {
        if (member == null) {
            service.close(true);
        }
    }

    void closeWithJob() {
        // Calls are left only if the job has failed or was cancelled, so they are not waited for.
        OffloadPool.block(requireNonNull(member), () -> service.close(false));
    }

    private CompletableFuture<R> submit(Object item, boolean hasCallbacks) {
        return typed(service.call(requireNonNull(item, "item must not be null"), hasCallbacks));
    }

    @SuppressWarnings("unchecked")
    private CompletableFuture<R> typed(CompletableFuture<Object> result) {
        return (CompletableFuture<R>) result;
    }

    private R await(CompletableFuture<R> result) {
        try {
            return result.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException unchecked ? unchecked : new JetException(e.getCause());
        } catch (InterruptedException e) {
            result.cancel(false);
            Thread.currentThread().interrupt();
            throw new CancellationException("The call was interrupted");
        }
    }

    private static long nanosOf(Duration deadline) {
        return TimeUnit.NANOSECONDS.convert(requireNonNull(deadline, "deadline must not be null"));
    }

    private static TimeoutException late(Duration deadline) {
        return new TimeoutException("The Python service did not answer within " + Deadline.describe(deadline));
    }

    private static StageSettings settingsOf(PythonServiceConfig cfg, Class<?> resultType) {
        StageSettings settings =
                PendingStage.map(cfg, resultType, Integer.MAX_VALUE).settings(cfg.settings());
        if (settings.get(Setting.UPDATABLE)) {
            throw new InvalidPythonServiceConfigException(
                    "setUpdatable is for stages. To update a service, start a new one and close the old");
        }
        if (settings.has(Setting.PLUGIN)) {
            throw new InvalidPythonServiceConfigException(
                    "setPlugin is for stages. With a service, the calling code can do the plugin's work");
        }
        return settings;
    }

    /** @param where names the service */
    record Errors(String where) implements Service.Errors {
        @Override
        public RuntimeException ofItem(ItemFailure failure) {
            return new PythonCallException(where, PythonError.of(failure));
        }

        @Override
        public RuntimeException ofService(Throwable fault) {
            return new JetException(where + ": " + Failure.describe(fault));
        }
    }
}
