package io.jetsnake.internal.stage;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.map.IMap;
import com.hazelcast.security.permission.ActionConstants;
import com.hazelcast.security.permission.MapPermission;
import io.jetsnake.internal.wire.Binder;
import io.jetsnake.internal.wire.Mismatch;
import io.jetsnake.internal.wire.PickleReader;
import io.jetsnake.internal.worker.CallbackServer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What a handler may ask of its member: look-ups in the maps that the config names, and calls to the plugin. */
record Callbacks(
        StageSpec spec,
        ProcessorSupplier.Context context,
        @Nullable PluginClient plugin) implements CallbackServer.Service {

    @Override
    public byte[] call(String operation, byte[] argument) {
        if (!operation.equals("lookup")) {
            return requireNonNull(plugin)
                    .call(operation.equals("ask") ? PluginQueues.ASK : PluginQueues.SEND, argument);
        }
        List<?> request = (List<?>) requireNonNull(PickleReader.read(ByteBuffer.wrap(argument)));
        String name = String.valueOf(request.get(0));
        Class<?> keyType = spec.lookupMaps().get(name);
        if (keyType == null) {
            return CallbackServer.failure("the map '" + name + "' is not one that the config names with addLookupMap: "
                    + new TreeSet<>(spec.lookupMaps().keySet()));
        }
        context.checkPermission(new MapPermission(name, ActionConstants.ACTION_READ));
        Binder binder = new Binder();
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
        Map<Object, Object> found = comparable && !keyType.isArray() ? map.getAll(new HashSet<>(keys)) : map;
        return CallbackServer.success(
                keys.stream().map(found::get).toList(), spec.worker().maxItemSize());
    }
}
