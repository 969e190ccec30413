package io.jetsnake.internal.control;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.logging.ILogger;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.Threads;
import io.jetsnake.internal.codec.Binder;
import io.jetsnake.internal.codec.Mismatch;
import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.CallbackServer;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The one live plugin of an execution. It runs on the job's coordinator, on a thread of its own. */
public final class PluginHost {
    /** Several stages may have the same plugin. */
    private static final Map<String, PluginHost> LIVE = new HashMap<>();
    /** How long a call that is under way at the end may take before it is interrupted, and again before we give up. */
    private static final Duration CALL_GRACE = Duration.ofSeconds(1);

    /** Faults of the queues that lie further apart than this are separate ones. */
    private static final Duration CALM = Duration.ofSeconds(10);

    private final Plugin plugin;
    private final ProcessorMetaSupplier.Context context;
    private final PluginQueues queues;
    private final StageSettings limits;
    private final ILogger logger;
    private final Thread thread;
    private final Binder binder;
    private final Map<String, LongSupplier> metrics = new ConcurrentHashMap<>();
    private final Map<String, Integer> finishedMembers = new HashMap<>();
    /** By the stage's name and the member's index. */
    private final Map<List<Object>, List<Object>> latestReplies = new HashMap<>();

    private final CompletableFuture<Void> served = new CompletableFuture<>();
    private final CompletableFuture<Void> shutDown = new CompletableFuture<>();
    private Map<String, String> settings = Map.of();
    private @Nullable String initFailure;
    private int users;
    private volatile boolean stopping;

    private PluginHost(
            Plugin plugin, ProcessorMetaSupplier.Context context, PluginQueues queues, StageSettings limits) {
        this.plugin = plugin;
        this.context = context;
        this.queues = queues;
        this.limits = limits;
        this.binder = new Binder(limits.conversions());
        this.logger = context.hazelcastInstance().getLoggingService().getLogger(Logs.STAGE_CATEGORY);
        this.thread = Threads.create("plugin", context.classLoader(), this::run);
    }

    /** Returns at once. Each call needs its {@link #release()}. */
    public static PluginHost acquire(Plugin plugin, ProcessorMetaSupplier.Context context, StageSettings limits) {
        PluginQueues queues = PluginQueues.of(context, limits.get(Setting.PLUGIN_ID));
        synchronized (LIVE) {
            PluginHost host =
                    LIVE.computeIfAbsent(queues.name(), name -> new PluginHost(plugin, context, queues, limits));
            if (host.users++ == 0) {
                host.thread.start();
            }
            return host;
        }
    }

    /** The last one waits for the plugin's shutdown. */
    public void release() {
        synchronized (LIVE) {
            if (--users > 0) {
                return;
            }
            LIVE.remove(queues.name());
        }
        stopping = true;
        if (!Deadline.isDoneWithin(served, CALL_GRACE)) {
            thread.interrupt();
        }
        if (!Deadline.isDoneWithin(served, CALL_GRACE)
                || !Deadline.isDoneWithin(shutDown, limits.get(Setting.CLEANUP_TIMEOUT))) {
            logger.warning("The plugin has not returned, so the job ends without waiting for its shutdown");
        }
        queues.destroy();
    }

    private void run() {
        try {
            initialize();
            serve();
        } finally {
            served.complete(null);
            shutDown();
        }
    }

    @SuppressWarnings("ReturnValueIgnored")
    private void serve() {
        long failingSince = 0;
        long lastFault = System.nanoTime() - CALM.toNanos();
        while (!stopping) {
            try {
                Thread.interrupted(); // The plugin's own, which would fail every wait.
                List<Object> request = PluginQueues.poll(queues.requests());
                if (request != null) {
                    answer(request);
                }
            } catch (RuntimeException | Error e) {
                long now = System.nanoTime();
                failingSince = now - lastFault >= CALM.toNanos() ? now : failingSince;
                lastFault = now;
                if (!stopping && !survive(e, failingSince)) {
                    return;
                }
            }
        }
    }

    /** The plugin hears a request once, however often it comes. */
    @SuppressWarnings("ReturnValueIgnored")
    private void answer(List<Object> request) {
        String stage = (String) request.get(1);
        Integer member = (Integer) request.get(2);
        Long number = (Long) request.get(4);
        List<Object> reply = latestReplies.get(List.of(stage, member));
        if (reply == null || (Long) reply.get(0) < number) {
            reply = new ArrayList<>(List.of(number));
            reply.addAll(handle((String) request.get(0), stage, (byte[]) request.get(3)));
            latestReplies.put(List.of(stage, member), reply);
        }
        Thread.interrupted();
        if (!stopping && reply.get(0).equals(number)) {
            queues.replies(stage, member).add(reply);
        }
    }

    @SuppressWarnings("ReturnValueIgnored")
    private boolean survive(Throwable fault, long failingSince) {
        Thread.interrupted();
        if (queues.pauseAfterFault(failingSince)) {
            logger.warning("A queue of the plugin has failed, and is tried again: " + fault);
            return true;
        }
        if (context.hazelcastInstance().getLifecycleService().isRunning()) {
            logger.severe("The plugin's queues keep failing, so the job is cancelled", fault);
            requireNonNull(context.hazelcastInstance().getJet().getJob(context.jobId()))
                    .cancel();
        }
        return false;
    }

    private void initialize() {
        try {
            settings = new HashMap<>(Map.copyOf(plugin.init(context)));
            plugin.registerMetrics(metrics::put);
        } catch (Throwable e) {
            initFailure = "the plugin could not start: " + stackTrace(e);
        }
    }

    @SuppressWarnings("ReturnValueIgnored")
    private void shutDown() {
        try {
            Thread.interrupted(); // That was meant for the call before.
            plugin.shutdown();
        } catch (Throwable e) {
            logger.warning("The plugin's shutdown failed", e);
        } finally {
            shutDown.complete(null);
        }
    }

    private List<Object> handle(String operation, String stage, byte[] argument) {
        return switch (operation) {
            case PluginQueues.INIT ->
                initFailure == null ? List.of(settings, !metrics.isEmpty()) : List.of(initFailure);
            case PluginQueues.METRICS -> List.of(readMetrics(), finishedMembers.getOrDefault(stage, 0));
            case PluginQueues.FINISHED -> List.of(finishedMembers.merge(stage, 1, Integer::sum));
            default -> List.of(receive(argument, operation.equals(PluginQueues.ASK)));
        };
    }

    private byte[] receive(byte[] pickled, boolean awaited) {
        try {
            Object answer = plugin.receive(binder.bind(Pickles.read(pickled), Object.class, null));
            return CallbackServer.success(awaited ? answer : null, limits.maxItemSize(), limits.conversions());
        } catch (Throwable e) {
            String problem = e instanceof Mismatch
                    ? "the message cannot cross to Java: " + e.getMessage()
                    : "the plugin threw " + stackTrace(e);
            if (!awaited) {
                logger.warning("On a message that nobody waits for, " + problem);
            }
            return CallbackServer.failure(problem);
        }
    }

    private Map<String, Long> readMetrics() {
        Map<String, Long> values = new HashMap<>();
        metrics.forEach((name, source) -> {
            try {
                values.put(name, source.getAsLong());
            } catch (RuntimeException e) {
                logger.warning("The plugin's metric " + name + " failed, and is no longer read", e);
                metrics.remove(name);
            }
        });
        return values;
    }

    private static String stackTrace(Throwable error) {
        StringWriter text = new StringWriter();
        error.printStackTrace(new PrintWriter(text));
        return text.toString().strip();
    }
}
