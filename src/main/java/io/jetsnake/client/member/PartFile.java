package io.jetsnake.client.member;

import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.Processor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes lines into a new file. Jet's own sink names its files alike for every job, so that two at once would mix their lines. */
public final class PartFile extends BlockingProcessor {
    private final Factory sink;
    private Writer out = Writer.nullWriter();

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
    protected void open(Context context) throws IOException {
        out = Files.newBufferedWriter(
                Files.createDirectories(Path.of(sink.directory)).resolve(sink.prefix + context.globalProcessorIndex()));
    }

    /** Flushes every time, because Jet only logs what {@code close} throws. */
    @Override
    public void process(int ordinal, Inbox inbox) {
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
        out.close();
    }
}
