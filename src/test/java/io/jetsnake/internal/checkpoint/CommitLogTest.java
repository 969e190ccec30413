package io.jetsnake.internal.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs take one directory from each other, and each goes on as if it still had it. */
class CommitLogTest {
    private static final StartOptions OPTIONS = new StartOptions("", false, "", 0, List.of(), Remedies.JAVA);

    private final List<LogRecord> jobs = new ArrayList<>();
    private CheckpointFiles files;
    private Manifest committed;
    private long attempts;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void onlyTheNewestJobCommitsAndPruningSparesWhatItNeeds(long seed, @TempDir Path directory) {
        Random random = new Random(seed);
        try (CheckpointFiles opened = new CheckpointFiles(directory.toString())) {
            files = opened;
            for (int step = 0; step < 80; step++) {
                if (step == 0 || random.nextInt(8) == 0) {
                    startAnother();
                } else {
                    checkpoint(random.nextInt(3) == 0 ? random.nextInt(jobs.size()) : jobs.size() - 1, random);
                }
                CommitLog log = new CommitLog(files);
                assertThat(log.last().checkpoint()).isEqualTo(committed);
                for (Manifest kept : log.checkpoints()) {
                    assertThat(files.read(kept.segments().get(0)).getLong()).isEqualTo(kept.bytes());
                }
            }
            for (int i = 0; i < 3; i++) {
                checkpoint(jobs.size() - 1, null);
            }
            assertThat(new CommitLog(files).checkpoints()).hasSize(3);
            assertThat(files.list(Segments.FOLDER)).hasSize(3);
        }
    }

    private void startAnother() {
        long id = jobs.size() + 1L;
        LogRecord start = Takeover.of(
                        files, new Takeover.Request("", OPTIONS, List.of(), "", id, id, 1000, List.of(), false, false))
                .start();
        assertThat(start.checkpoint()).isEqualTo(committed);
        jobs.add(start);
    }

    /** With a source of chance, the attempt may fail before its commit. */
    private void checkpoint(int job, Random chance) {
        LogRecord own = jobs.get(job);
        long attempt = ++attempts;
        List<String> segments = List.of(Segments.nameOf(own.start(), attempt, "0"));
        files.write(segments.get(0), List.of(ByteBuffer.allocate(Long.BYTES).putLong(0, attempt)));
        LogRecord next = own.committing(new Manifest(
                own.number() + 1, "id " + attempt, Instant.EPOCH, "", 1, attempt, segments, List.of(), List.of()));
        if (job < jobs.size() - 1) {
            assertThatThrownBy(() -> new CommitLog(files).commit(next)).isInstanceOf(CommitLog.Fenced.class);
        } else if (chance == null || chance.nextInt(5) > 0) {
            new CommitLog(files).commit(next);
            committed = next.checkpoint();
            jobs.set(job, next);
        }
        Pruning.after(files, jobs.get(job), attempt, List.of());
    }
}
