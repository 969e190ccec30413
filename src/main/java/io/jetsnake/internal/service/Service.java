package io.jetsnake.internal.service;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.logging.Logger;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.LibraryVersion;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.environment.MemberSettings;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.runtime.Placement;
import io.jetsnake.internal.runtime.SharedPool;
import io.jetsnake.internal.runtime.Uploads;
import io.jetsnake.internal.runtime.WorkerPool;
import io.jetsnake.internal.spec.Range;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.Callbacks;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A pool of workers that answers single calls. Any thread may use it. */
public final class Service implements Responder {
    /** Makes the exceptions that callers see. */
    public interface Errors {
        RuntimeException ofItem(ItemFailure failure);

        /** For a fault that is no item's. */
        RuntimeException ofService(Throwable fault);
    }

    /** Standalone services share the GPUs among themselves. */
    private static final Map<String, Integer> GPU_USERS = new HashMap<>();

    private final StageSettings settings;
    private final @Nullable FunctionEx<Object, ?> inputFn;
    private final Errors errors;
    private final ForkJoinPool callbacks;
    private final CallQueue queue;
    private final SharedPool workers;
    private final Runnable afterwards;
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final AtomicBoolean closing = new AtomicBoolean();

    /** Returns at once; set-up goes on in the background. The settings are from {@link #forCalls}. */
    public Service(
            StageSettings settings, Placement placement, Callbacks forWorkers, Errors errors, Runnable afterwards) {
        this.settings = settings;
        this.inputFn = settings.find(Setting.INPUT_FN).orElse(null);
        this.errors = errors;
        this.afterwards = afterwards;
        this.callbacks = newCallbackThreads(placement);
        this.queue = new CallQueue(settings, errors, callbacks);
        this.workers = new SharedPool(new WorkerPool(settings, placement, forWorkers), queue, item -> item);
        workers.onFault(fault -> {
            queue.failAll(errors.ofService(fault));
            if (!closing.get()) {
                placement
                        .logs()
                        .warning("The service has lost its workers, and takes no more calls: "
                                + Failure.describe(fault));
            }
        });
    }

    /** Whatever fails in a stage with dead letters fails only its own call here, and without a limit. */
    public static StageSettings forCalls(StageSettings settings, int defaultWorkers) {
        return settings.with(Setting.FAILURE_POLICY, Setting.FailurePolicy.DEAD_LETTER)
                .with(Setting.MAX_CONSECUTIVE_FAILURES, Integer.MAX_VALUE)
                .with(
                        Setting.WORKERS,
                        settings.find(Setting.WORKERS).orElseGet(() -> new Range(defaultWorkers, defaultWorkers)));
    }

    /** Without Hazelcast. Returns once the workers have imported the handler. */
    public static Service standalone(StageSettings given, Errors errors) {
        LocalArchives archives = new LocalArchives();
        Service service;
        try {
            StageSettings settings =
                    Uploads.pack(forCalls(given, 1), archives).with(Setting.LIBRARY_VERSION, LibraryVersion.CURRENT);
            service = new Service(
                    settings, placementOf(settings, archives), new LocalCallbacks(), errors, archives::close);
        } catch (IOException | RuntimeException e) {
            archives.close();
            throw errors.ofService(e);
        }
        service.awaitStart(() -> {});
        return service;
    }

    /** If the start fails, or the check throws, the service is closed. */
    public void awaitStart(Runnable check) {
        try {
            while (!Deadline.isDoneWithin(workers.started(), Duration.ofMillis(Deadline.TICK_MILLIS))) {
                check.run();
            }
            Deadline.resultOf(workers.started());
        } catch (RuntimeException e) {
            release(false);
            throw e instanceof Failure ? errors.ofService(e) : e;
        }
    }

    @Override
    public CompletableFuture<Object> call(Object item, boolean hasCallbacks) {
        return call(item, hasCallbacks, call -> {});
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public CompletableFuture<Object> callWithin(Object item, long nanos, Supplier<Exception> late) {
        return call(item, true, call -> {
            // The JDK's timer has one thread for the whole JVM, so the caller's code must not run there.
            CompletableFuture<Boolean> due =
                    new CompletableFuture<Boolean>().completeOnTimeout(true, nanos, TimeUnit.NANOSECONDS);
            due.thenAccept(isDue -> {
                if (isDue) {
                    queue.giveUp(call, late.get());
                }
            });
            call.result.whenComplete((result, error) -> due.complete(false));
        });
    }

    private CompletableFuture<Object> call(Object item, boolean hasCallbacks, Consumer<Call> afterQueueing) {
        Call call;
        try {
            call = new Call(
                    inputFn == null ? item : requireNonNull(inputFn.apply(item), "the input function returned null"),
                    hasCallbacks);
        } catch (Exception e) { // A FunctionEx may throw a checked one.
            return CompletableFuture.failedFuture(e);
        }
        queue.add(call);
        afterQueueing.accept(call);
        return call.result;
    }

    public Future<Void> closed() {
        return closed;
    }

    @Override
    public Map<String, Long> metrics() {
        return workers.registry().values();
    }

    /** Throws if closing a handler fails. Whoever comes second waits for the first. */
    @Override
    public void close(boolean patient) {
        Duration limit = settings.get(Setting.CLEANUP_TIMEOUT);
        if (closing.getAndSet(true)) {
            Deadline.isDoneWithin(closed, limit.multipliedBy(3));
            return;
        }
        boolean inOrder = false;
        try {
            boolean drained = Deadline.isDoneWithin(queue.close(), patient ? limit : Duration.ZERO);
            if (drained) {
                workers.finish();
            } else {
                failCallsThatAreLeft();
                workers.finishIdle();
            }
            // A worker has that long to close its handler, and again to exit.
            Deadline.after(limit.multipliedBy(2)).await(workers.ended(), "closing the workers");
            inOrder = drained;
        } catch (Failure e) {
            throw errors.ofService(e);
        } finally {
            release(inOrder);
        }
    }

    /** An interrupt ends the wait for calls, but nothing may be left behind. */
    private void release(boolean inOrder) {
        boolean interrupted = Thread.interrupted();
        try {
            workers.close(inOrder);
        } finally {
            failCallsThatAreLeft();
            callbacks.shutdown();
            afterwards.run();
            closed.complete(null);
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void failCallsThatAreLeft() {
        queue.failAll(errors.ofService(new Failure("it was closed before this call had its answer")));
    }

    /** Such a pool adds a thread while a callback waits for another future. */
    private static ForkJoinPool newCallbackThreads(Placement placement) {
        return new ForkJoinPool(
                Math.max(2, Runtime.getRuntime().availableProcessors()),
                pool -> {
                    ForkJoinWorkerThread thread = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
                    thread.setName("jetsnake " + placement.logs().prefix() + " callbacks");
                    thread.setContextClassLoader(placement.classLoader());
                    return thread;
                },
                null,
                true);
    }

    private static Placement placementOf(StageSettings settings, LocalArchives archives) {
        long id = ThreadLocalRandom.current().nextLong();
        int most = settings.get(Setting.WORKERS).max();
        return new Placement(
                id,
                Placement.contextOf("service", Long.toHexString(id), settings.handlerName(), "", most),
                0,
                most,
                GPU_USERS,
                new MemberSettings(name -> null, System.getenv(), true),
                archives,
                new Logs(
                        Logger.getLogger(Logs.STAGE_CATEGORY),
                        Logger.getLogger(Logs.SUBPROCESS_CATEGORY),
                        "service/" + settings.handlerName()),
                Objects.requireNonNullElse(
                        Thread.currentThread().getContextClassLoader(), Service.class.getClassLoader()));
    }
}
