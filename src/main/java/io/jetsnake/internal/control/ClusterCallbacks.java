package io.jetsnake.internal.control;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.map.IMap;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import com.hazelcast.security.permission.ActionConstants;
import com.hazelcast.security.permission.MapPermission;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.codec.Binder;
import io.jetsnake.internal.codec.Mismatch;
import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.CallbackServer;
import io.jetsnake.internal.worker.Callbacks;
import io.jetsnake.internal.worker.SchemaNegotiation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a worker may ask of its member: look-ups, calls to the plugin, and what the stage's workers have agreed on. */
public final class ClusterCallbacks implements Callbacks {
    private final StageSettings settings;
    private final ProcessorSupplier.Context context;
    private final Supplier<IMap<String, Object>> metadata;
    private final @Nullable PluginClient plugin;
    private final MissedLookups misses;
    private final Scope scope;

    /**
     * Whose workers call.
     *
     * @param prefix of the keys under which they agree
     * @param doubts gets the first failure of a step whose first items have all failed
     */
    public record Scope(String prefix, boolean isShadow, Consumer<String> doubts) {
        /** The 1 is the format. */
        public static final Scope SUBMITTED = new Scope("jetsnake.agreed.1.", false, report -> {});

        /** What the keys of one stage's own topics begin with. */
        public String prefixOf(String vertex) {
            return prefix + "[" + vertex + ", ";
        }
    }

    /** The metadata is a map that lasts as long as the job. */
    public ClusterCallbacks(
            StageSettings settings,
            ProcessorSupplier.Context context,
            Supplier<IMap<String, Object>> metadata,
            @Nullable PluginClient plugin,
            Logs logs,
            Scope scope) {
        this.scope = scope;
        this.settings = settings;
        this.context = context;
        this.metadata = metadata;
        this.plugin = plugin;
        this.misses = new MissedLookups(logs);
    }

    @Override
    public Object start(Deadline deadline, Executor background) {
        return plugin == null ? Map.of() : plugin.start(deadline, background);
    }

    @Override
    public void close() {
        if (plugin != null && !settings.get(Setting.UPDATABLE)) { // Otherwise other versions may go on.
            plugin.close();
        }
    }

    @Override
    public byte[] call(String operation, byte[] argument) {
        return switch (operation) {
            case "lookup" -> lookUp(Pickles.list(argument));
            case "agree" -> SchemaNegotiation.answer(argument, this::propose);
            case "doubt" -> {
                scope.doubts.accept(String.valueOf(Pickles.read(argument)));
                yield CallbackServer.success(true);
            }
            default ->
                scope.isShadow
                        ? CallbackServer.failure(
                                "a shadow cannot call the plugin, which would change the job. Ask jetsnake.context().is_shadow first")
                        : requireNonNull(plugin)
                                .call(operation.equals("ask") ? PluginQueues.ASK : PluginQueues.SEND, argument);
        };
    }

    /** The first proposal of any worker holds, on any member and in any execution. A topic that begins with "job" is that of all stages. */
    private @Nullable Object propose(Object topic, @Nullable Object proposal) {
        boolean isForAllStages = topic.toString().startsWith("job ");
        String key = isForAllStages ? scope.prefix + topic : scope.prefixOf(context.vertexName()) + topic + "]";
        try {
            return proposal == null ? metadata.get().get(key) : metadata.get().putIfAbsent(key, proposal);
        } catch (RuntimeException e) {
            throw new CallbackServer.Unreachable("cannot fix the stage's columns: " + e);
        }
    }

    private byte[] lookUp(List<?> request) {
        String name = String.valueOf(request.get(0));
        Class<?> keyType = settings.get(Setting.LOOKUP_MAPS).get(name);
        if (keyType == null) {
            return CallbackServer.failure("the map '" + name + "' is not one that the config names with addLookupMap: "
                    + new TreeSet<>(settings.get(Setting.LOOKUP_MAPS).keySet()));
        }
        context.checkPermission(new MapPermission(name, ActionConstants.ACTION_READ));
        Binder binder = new Binder(settings.conversions());
        List<Object> keys = new ArrayList<>();
        for (Object key : (List<?>) request.get(1)) {
            try {
                Object bound = binder.bind(key, keyType, null);
                if (bound == null) {
                    throw new Mismatch("it is None");
                }
                keys.add(bound);
            } catch (Mismatch e) {
                return CallbackServer.failure(
                        "the key at index " + keys.size() + " does not suit the map '" + name + "': " + e.getMessage());
            }
        }
        IMap<Object, Object> map = context.hazelcastInstance().getMap(name);
        // getAll answers with copies of the keys, which is no use for arrays and other keys that are equal only to
        // themselves.
        boolean comparable =
                keys.isEmpty() || keys.get(0).equals(binder.bind(((List<?>) request.get(1)).get(0), keyType, null));
        List<@Nullable Object> values;
        try {
            Map<Object, Object> found = comparable && !keyType.isArray() ? map.getAll(new HashSet<>(keys)) : map;
            values = keys.stream().<@Nullable Object>map(found::get).toList();
        } catch (HazelcastSerializationException e) {
            return CallbackServer.failure("a value in the map '" + name + "' cannot be read: "
                    + Mismatch.unreadable(e).getMessage());
        }
        if (!keys.isEmpty()) {
            misses.observe(map, keys.get(0), values.stream().anyMatch(Objects::nonNull));
        }
        return CallbackServer.success(values, settings.maxItemSize(), settings.conversions());
    }
}
