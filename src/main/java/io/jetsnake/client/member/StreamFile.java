package io.jetsnake.client.member;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.JetException;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.BroadcastKey;
import com.hazelcast.jet.core.Inbox;
import io.jetsnake.internal.Directories;
import io.jetsnake.internal.jet.ConnectorContext;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.Writer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes one member's lines of a stream into files named {@code MILLISECONDS-JOB-EXECUTION-PROCESSOR}. For exactly once, each
 * snapshot has a file of its own, which ends in {@code .tmp} until that has succeeded. The snapshot holds the names of such
 * files as an {@code ArrayList}, so a later execution can commit them. With checkpoints, the two numbers in the middle are the
 * stream's id and the execution's epoch, so that a later job knows the files too.
 */
final class StreamFile extends BlockingProcessor {
    private static final BroadcastKey<String> PENDING = BroadcastKey.broadcastKey("jetsnake.files.1");
    private static final String UNCOMMITTED = ".tmp";
    private static final String LAST_COMMIT = "jetsnake.files.committed.1.";

    private final String directory;
    private final List<String> pending = new ArrayList<>();
    private String job = "";
    private String execution = "";
    private int index;
    private boolean isTransactional;
    private boolean hasStarted;
    private long lastMillis;
    private @Nullable Open open;
    private @Nullable ConnectorContext connector;

    private record Open(String name, FileChannel channel, Writer lines) {}

    StreamFile(String directory) {
        this.directory = directory;
    }

    /** Without the cause, which would hide this message from clients. */
    static JetException cannotWrite(String directory, IOException error) {
        return new JetException("cannot write to the folder " + directory + ": " + error);
    }

    @Override
    protected void open(Context context) {
        connector = new ConnectorContext(context);
        job = "-" + Long.toUnsignedString(connector.streamId()) + "-";
        execution = Long.toUnsignedString(connector.epoch() > 0 ? connector.epoch() : context.executionId());
        index = context.globalProcessorIndex();
        if (!context.isLightJob() && connector.note(StreamFolder.begunKeyOf(directory)) == null) {
            connector.setNote(StreamFolder.begunKeyOf(directory), true);
        }
        isTransactional = context.processingGuarantee() == ProcessingGuarantee.EXACTLY_ONCE;
    }

    /** A reader may have taken a committed file away, so a note tells that from one that is lost. */
    @Override
    protected void restoreFromSnapshot(Object key, Object names) {
        ConnectorContext job = requireNonNull(connector);
        for (Object each : index == 0 ? (List<?>) names : List.of()) {
            String name = (String) each;
            Path uncommitted = Path.of(directory, name + UNCOMMITTED);
            if (!Files.notExists(uncommitted)) {
                pending.add(name);
            } else if (!Files.exists(Path.of(directory, name))
                    && !(job.note(keyOf(name)) instanceof List<?> committed && committed.contains(name))) {
                if (!job.isForced()) {
                    throw new JetException(
                            "the file " + uncommitted + " is gone, with output that was yet to be committed. Put it"
                                    + " back and resume the job, or go on without it with 'jetsnake resume --force'");
                }
                job.warn("Going on without the output in " + uncommitted);
                job.setNote(keyOf(name), new ArrayList<>((List<?>) names));
            }
        }
    }

    @Override
    public boolean tryProcess() {
        return writing(() -> {});
    }

    @Override
    public void process(int ordinal, Inbox inbox) {
        writing(() -> {
            Writer lines = (open == null ? begin() : open).lines;
            for (Object line; (line = inbox.poll()) != null; ) {
                lines.append((String) line).append('\n');
            }
            lines.flush();
        });
    }

    @Override
    public boolean saveToSnapshot() {
        return writing(this::sync) && (pending.isEmpty() || tryEmitToSnapshot(PENDING, new ArrayList<>(pending)));
    }

    /** The files of a snapshot that has failed go with the next. */
    @Override
    public boolean snapshotCommitFinish(boolean success) {
        return !success || writing(this::commit);
    }

    @Override
    public boolean complete() {
        return writing(this::sync) && writing(this::commit);
    }

    @Override
    public void close() throws IOException {
        if (open != null) {
            open.channel.close();
            if (isTransactional) {
                Files.deleteIfExists(Path.of(directory, open.name + UNCOMMITTED));
            }
        }
    }

    private Open begin() throws IOException {
        lastMillis = Math.max(lastMillis + 1, System.currentTimeMillis());
        String name = lastMillis + job + execution + "-" + index;
        Path file = Files.createDirectories(Path.of(directory)).resolve(isTransactional ? name + UNCOMMITTED : name);
        FileChannel channel = FileChannel.open(file, CREATE_NEW, WRITE);
        open = new Open(name, channel, new BufferedWriter(Channels.newWriter(channel, StandardCharsets.UTF_8)));
        return open;
    }

    private void sync() throws IOException {
        if (open != null) {
            open.channel.force(true);
            if (isTransactional) {
                open.channel.close();
                syncFolder();
                pending.add(open.name);
                open = null;
            }
        }
    }

    private void commit() throws IOException {
        for (String name : pending) {
            try {
                Files.move(
                        Path.of(directory, name + UNCOMMITTED),
                        Path.of(directory, name),
                        StandardCopyOption.ATOMIC_MOVE);
            } catch (NoSuchFileException e) {
                if (!Files.exists(
                        Path.of(directory, name))) { // Otherwise an execution that was cut off has committed it.
                    throw e;
                }
            }
        }
        pending.stream()
                .map(this::keyOf)
                .distinct()
                .forEach(key -> requireNonNull(connector).setNoteSoon(key, new ArrayList<>(pending)));
        pending.clear();
    }

    /** There is one for each processor's number. */
    private String keyOf(String name) {
        return LAST_COMMIT + directory + name.substring(name.lastIndexOf('-'));
    }

    /** Commits the files of the restored snapshot. What earlier executions wrote after that is written again. */
    private void recover() throws IOException {
        commit();
        for (Path file : index == 0 ? Directories.list(Path.of(directory)) : List.<Path>of()) {
            String name = String.valueOf(file.getFileName());
            if (name.endsWith(UNCOMMITTED) && name.contains(job) && isEarlier(name)) {
                Files.deleteIfExists(file);
            }
        }
    }

    /** One that was cut off must not delete the files of the execution that has taken over. */
    private boolean isEarlier(String name) {
        String its = name.substring(name.indexOf(job) + job.length()).replaceFirst("-.*", "");
        long epoch = requireNonNull(connector).epoch();
        return epoch == 0 ? !its.equals(execution) : its.matches("\\d{1,18}") && Long.parseLong(its) < epoch;
    }

    /** A checkpoint that outlasts a loss of power must find the file that it names. */
    private void syncFolder() throws IOException {
        try (FileChannel folder = FileChannel.open(Path.of(directory))) {
            folder.force(true);
        }
    }

    private boolean writing(Step step) {
        try {
            if (!hasStarted) {
                hasStarted = true;
                recover();
            }
            step.run();
            return true;
        } catch (IOException e) {
            throw cannotWrite(directory, e);
        }
    }

    private interface Step {
        void run() throws IOException;
    }
}
