package io.jetsnake.internal.jet;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.Secrets;
import io.jetsnake.internal.control.JobEvents;
import java.util.List;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the Kafka connector uses of the library, for one vertex on one member. A job keeps the connector that it was
 * submitted with while its members are upgraded, so these methods stay as they are. Any thread may use them.
 */
public final class ConnectorContext {
    private final ProcessorSupplier.Context context;
    private final JobEvents events;
    private final boolean isForced;
    private volatile List<String> secrets = List.of();

    public ConnectorContext(ProcessorSupplier.Context context) {
        this.context = context;
        this.events = new JobEvents(context, context.vertexName());
        this.isForced = JobGuard.isGuaranteed(context) && JobMetadata.isForced(context);
    }

    /** Values of the JDK's types that last as long as the job. The first proposal stands. */
    public <T> T computeMetadataIfAbsent(String key, Supplier<T> proposal) {
        return context.isLightJob() ? proposal.get() : JobMetadata.computeIfAbsent(context, key, proposal);
    }

    /** For a job with a processing guarantee. */
    public @Nullable Object metadata(String key) {
        return JobMetadata.of(context).get(key);
    }

    /** For a job with a processing guarantee. */
    public void setMetadata(String key, Object value) {
        JobMetadata.of(context).set(key, value);
    }

    /** Whether the user has resumed this execution in spite of lost records. */
    public boolean isForced() {
        return isForced;
    }

    /**
     * Returns a property's value with the secrets that it names in their places. From then on, {@link #mask} hides those, and
     * the whole value if the property's name is that of a secret.
     */
    public String resolve(String property, String value) {
        try {
            return Secrets.resolve("the property " + property, value, System.getenv(), this::hide);
        } catch (Failure e) {
            throw new JetException("on member " + Placements.memberOf(context) + ", " + e.getMessage());
        }
    }

    public synchronized void hide(String secret) {
        secrets = Secrets.worthMasking(
                Stream.concat(secrets.stream(), Stream.of(secret)).toList());
    }

    public String mask(String message) {
        return Secrets.mask(message, secrets);
    }

    public void inform(String message) {
        events.post(Level.INFO, mask(message));
    }

    /** Goes to the member's log and to the job's. */
    public void warn(String message) {

        events.post(Level.WARNING, mask(message));
    }
}
