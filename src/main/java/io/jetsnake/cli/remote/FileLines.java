package io.jetsnake.cli.remote;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.pipeline.SourceBuilder;
import java.io.BufferedReader;
import java.io.IOException;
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
final class FileLines {
    private static final int LINES_PER_CALL = 1024;

    private final Deque<Path> files = new ArrayDeque<>();
    private final String encoding;
    private @Nullable BufferedReader reader;

    FileLines(Path path, String glob, String encoding, boolean mayFindNone) throws IOException {
        this.encoding = encoding;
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
            if (files.isEmpty() && !glob.equals("*") && !mayFindNone) {
                throw new JetException("no file in " + path + " matches " + glob);
            }
        }
    }

    void fill(SourceBuilder.SourceBuffer<String> buffer) throws IOException {
        Path file = files.peek();
        if (file == null) {
            buffer.close();
            return;
        }
        try {
            if (reader == null) {
                reader = open(file);
            }
            for (int i = 0; i < LINES_PER_CALL; i++) {
                String line = reader.readLine();
                if (line == null) {
                    close();
                    files.remove();
                    return;
                }
                buffer.add(line);
            }
        } catch (CharacterCodingException e) {
            throw new JetException(file + " is not text in " + encoding + ". Name its encoding with encoding=");
        } catch (NoSuchFileException e) {
            throw new JetException(file + " does not exist on the member that reads it");
        }
    }

    void close() throws IOException {
        if (reader != null) {
            reader.close();
            reader = null;
        }
    }

    private BufferedReader open(Path file) throws IOException {
        reader = Files.newBufferedReader(file, Charset.forName(encoding));
        reader.mark(1);
        if (reader.read() != '\uFEFF') {
            reader.reset();
        }
        return reader;
    }
}
