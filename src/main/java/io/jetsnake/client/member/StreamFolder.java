package io.jetsnake.client.member;

import com.hazelcast.cluster.Address;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.ProcessorSupplier;
import io.jetsnake.internal.jet.ConnectorContext;
import java.io.IOException;
import java.io.Serial;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The sink that writes a stream's lines into a folder. Before an execution starts, it makes sure that no other stream writes
 * there and, for exactly once, that all members see the same folder.
 */
public final class StreamFolder implements ProcessorMetaSupplier {
    @Serial
    private static final long serialVersionUID = 1L;

    private final String directory;
    private final @Nullable OutputFolder checked;
    private transient @Nullable FolderClaim claim;

    /** @param checked says what the folder may hold when the stream first writes there; null for anything */
    public StreamFolder(String directory, @Nullable OutputFolder checked) {
        this.directory = directory;
        this.checked = checked;
    }

    /** Of the note that the stream has begun to write there. */
    static String begunKeyOf(String directory) {
        return "jetsnake.files.begun.1." + directory;
    }

    @Override
    public Map<String, String> getTags() {
        return Map.of(ConnectorContext.SHAPE_TAG, "the folder " + directory);
    }

    @Override
    public int preferredLocalParallelism() {
        return 1;
    }

    @Override
    public void init(ProcessorMetaSupplier.Context context) {
        try {
            claim = new FolderClaim(Path.of(directory), context);
        } catch (IOException e) {
            throw StreamFile.cannotWrite(directory, e);
        }
    }

    @Override
    public Function<? super Address, ? extends ProcessorSupplier> get(List<Address> addresses) {
        return address -> new OnEachMember(directory, checked);
    }

    @Override
    public void close(@Nullable Throwable error) throws IOException {
        if (claim != null) {
            claim.release(error == null || error instanceof CancellationException);
        }
    }

    private record OnEachMember(String directory, @Nullable OutputFolder checked) implements ProcessorSupplier {
        @Override
        public void init(ProcessorSupplier.Context context) {
            if (checked != null && new ConnectorContext(context).note(begunKeyOf(directory)) == null) {
                checked.task(OutputFolder.Step.CHECK).accept(context.hazelcastInstance());
            }
            if (context.processingGuarantee() == ProcessingGuarantee.EXACTLY_ONCE
                    && !FolderClaim.isVisible(Path.of(directory), context)) {
                throw new JetException(
                        "the member "
                                + context.hazelcastInstance()
                                        .getCluster()
                                        .getLocalMember()
                                        .getAddress()
                                + " does not share the folder " + directory
                                + " with the others. If a member died, they could not"
                                + " commit its last file. Choose a folder on a shared file system, or guarantee='at_least_once'");
            }
        }

        @Override
        public Collection<? extends Processor> get(int count) {
            return Stream.generate(() -> new StreamFile(directory)).limit(count).toList();
        }
    }
}
