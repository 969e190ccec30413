package io.jetsnake.client.member;

import com.hazelcast.function.SupplierEx;
import com.hazelcast.jet.JetException;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Processor;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.jet.pipeline.BatchSource;
import com.hazelcast.jet.pipeline.Sources;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads text files one after another. Jet's own source would keep a byte order mark, and pass a missing file over. */
public final class FileLines extends AbstractProcessor {
    private static final int LINES_PER_CALL = 1024;

    private final Deque<Path> files = new ArrayDeque<>();
    private final Factory source;
    private @Nullable String refused;
    private @Nullable BufferedReader reader;

    /**
     * The lines of a file, or of the files in a directory that match the pattern, in the order of their names.
     *
     * @param everyMember whether each member has files of its own; if not, one member reads them
     */
    public record Factory(String path, String glob, String encoding, boolean everyMember)
            implements SupplierEx<Processor> {
        public BatchSource<Object> asSource() {
            if (!encoding.matches("\\w[\\w.:+-]*") || !Charset.isSupported(encoding)) {
                throw new IllegalArgumentException("Java knows no encoding '" + encoding + "'");
            }
            return Sources.batchFromProcessor(
                    "files",
                    everyMember
                            ? ProcessorMetaSupplier.of(1, this)
                            : ProcessorMetaSupplier.forceTotalParallelismOne(ProcessorSupplier.of(this)));
        }

        @Override
        public Processor getEx() {
            return new FileLines(this);
        }
    }

    private FileLines(Factory source) {
        this.source = source;
    }

    @Override
    public boolean isCooperative() {
        return false;
    }

    @Override
    protected void init(Context context) throws IOException {
        Path path = Path.of(source.path);
        String glob = source.glob;
        if (!Files.isDirectory(path)) {
            files.add(path);
        } else {
            PathMatcher matcher = path.getFileSystem().getPathMatcher("glob:" + glob);
            try (Stream<Path> listing = Files.list(path)) {
                listing.filter(file -> Files.isRegularFile(file) && matcher.matches(file.getFileName()))
                        .filter(file -> glob.startsWith(".")
                                || !String.valueOf(file.getFileName()).startsWith("."))
                        .sorted()
                        .forEach(files::add);
            }
            if (files.isEmpty() && !glob.equals("*") && !source.everyMember) {
                throw new JetException("no file in " + path + " matches " + glob);
            }
        }
    }

    @Override
    public boolean complete() {
        Path file = files.peek();
        if (file == null) {
            return true;
        }
        try {
            BufferedReader lines = reader == null ? open(file) : reader;
            for (int i = 0; i < LINES_PER_CALL; i++) {
                String line = refused == null ? lines.readLine() : refused;
                if (line == null) {
                    close();
                    files.remove();
                    break;
                }
                refused = tryEmit(line) ? null : line;
                if (refused != null) {
                    break;
                }
            }
            return false;
        } catch (CharacterCodingException e) {
            throw new JetException(file + " is not text in " + source.encoding + ". Name its encoding with encoding=");
        } catch (NoSuchFileException e) {
            throw new JetException(file + " does not exist on the member that reads it");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        if (reader != null) {
            reader.close();
            reader = null;
        }
    }

    private BufferedReader open(Path file) throws IOException {
        reader = Files.newBufferedReader(file, Charset.forName(source.encoding));
        reader.mark(1);
        if (reader.read() != '\uFEFF') {
            reader.reset();
        }
        return reader;
    }
}
