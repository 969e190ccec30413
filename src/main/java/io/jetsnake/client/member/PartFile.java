package io.jetsnake.client.member;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.Processor;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Writes lines into a new file. Jet's own sink names its files alike for every job, so that two at once would mix their lines. */
public final class PartFile extends AbstractProcessor {
    private final Factory sink;
    private @Nullable BufferedWriter writer;

    /** Makes one on each member. */
    public record Factory(String directory, String prefix) implements SupplierEx<Processor> {
        @Override
        public Processor getEx() {
            return new PartFile(this);
        }
    }

    private PartFile(Factory sink) {
        this.sink = sink;
    }

    @Override
    public boolean isCooperative() {
        return false;
    }

    @Override
    protected void init(Context context) throws IOException {
        writer = Files.newBufferedWriter(
                Files.createDirectories(Path.of(sink.directory)).resolve(sink.prefix + context.globalProcessorIndex()));
    }

    /** Flushes every time, because Jet only logs what {@code close} throws. */
    @Override
    public void process(int ordinal, Inbox inbox) {
        BufferedWriter out = requireNonNull(writer);
        try {
            for (Object line; (line = inbox.poll()) != null; ) {
                out.append((String) line).append('\n');
            }
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        if (writer != null) {
            writer.close();
        }
    }
}
