package io.jetsnake.internal.control;

import com.hazelcast.core.HazelcastInstance;
import io.jetsnake.internal.process.Activity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** Puts one source's lines into the {@link DiagnosticsStore} in chunks, and removes old ones. For one thread. */
final class LogWriter {
    private static final int CHUNK_CHARACTERS = 32 << 10;
    private static final int CHUNKS_OF_A_STAGE = 32;
    private static final int CHUNKS_OF_A_MEMBER = 1024;
    private static final Duration LIFE = Duration.ofDays(1);

    /** In the member's user context, since a job that brings Jetsnake along has statics of its own. */
    private static final String WRITTEN = "jetsnake.logChunks";

    final String source = Long.toHexString(ThreadLocalRandom.current().nextLong());
    final String address;
    final String origin;

    private final DiagnosticsStore store;

    /** The stage of each chunk that this member has written, by its key, oldest first. */
    private final Map<String, String> written;

    private final List<String> chunk = new ArrayList<>();
    private int characters;
    private long first;
    private long next = -1;

    /** The origin is the name of the stage. */
    @SuppressWarnings("unchecked")
    LogWriter(HazelcastInstance member, DiagnosticsStore store, String origin) {
        this.store = store;
        this.address = DiagnosticsStore.addressOf(member);
        this.origin = origin;
        this.written =
                (Map<String, String>) member.getUserContext().computeIfAbsent(WRITTEN, unused -> new LinkedHashMap<>());
    }

    void write(List<Activity.Line> lines) {
        boolean changed = false;
        for (Activity.Line line : lines) {
            if (line.number() != next || characters >= CHUNK_CHARACTERS) {
                if (changed) {
                    store();
                }
                chunk.clear();
                chunk.addAll(List.of(address, origin));
                characters = 0;
                first = line.number();
            }
            chunk.addAll(
                    List.of(Long.toString(line.epochMillis()), line.level().getName(), line.process(), line.text()));
            characters += line.size();
            next = line.number() + 1;
            changed = true;
        }
        if (changed) {
            store();
        }
    }

    private void store() {
        String key = DiagnosticsStore.LOG + source + "/" + first;
        String stage = store.whole(origin);
        String oldest = null;
        synchronized (written) {
            written.remove(store.whole(key));
            written.put(store.whole(key), stage);
            List<String> own = written.keySet().stream()
                    .filter(each -> stage.equals(written.get(each)))
                    .toList();
            if (own.size() > CHUNKS_OF_A_STAGE || written.size() > CHUNKS_OF_A_MEMBER) {
                oldest = (own.size() > CHUNKS_OF_A_STAGE ? own : written.keySet())
                        .iterator()
                        .next();
                written.remove(oldest);
            }
        }
        if (oldest != null) {
            store.removeOfAnyJob(oldest);
        }
        store.put(key, chunk, LIFE);
    }
}
