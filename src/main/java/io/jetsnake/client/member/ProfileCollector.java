package io.jetsnake.client.member;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import io.jetsnake.PythonPlugin;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts the rows of every worker's profile into a list, where the command line finds them. */
public final class ProfileCollector implements PythonPlugin {
    private static final long serialVersionUID = 1L;

    private final String list;
    private transient @Nullable HazelcastInstance member;

    public ProfileCollector(String list) {
        this.list = list;
    }

    @Override
    public Map<String, String> init(ProcessorMetaSupplier.Context context) {
        member = context.hazelcastInstance();
        return Map.of();
    }

    @Override
    public @Nullable Object receive(@Nullable Object message) {
        if (!(message instanceof Map<?, ?> map && map.get("profile") instanceof List<?> rows)) {
            throw new UnsupportedOperationException("the command line has no plugin for the handler to call");
        }
        requireNonNull(member).getList(list).addAll(rows);
        return null;
    }
}
