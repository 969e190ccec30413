package io.jetsnake.client;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.GeneralStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.Sources;
import io.jetsnake.client.member.ChunkReader;
import io.jetsnake.client.member.ChunkWriter;
import io.jetsnake.client.member.Chunks;
import io.jetsnake.client.member.LeaseGuard;
import io.jetsnake.client.member.QueueSink;
import io.jetsnake.client.member.QueueSource;
import io.jetsnake.client.member.Queues;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Carries items from this process into one job, and its results back. Both ways are bounded in bytes, and whatever a
 * queue loses or repeats fails the run. One thread may send while another receives.
 */
public final class Transport implements AutoCloseable {
    private static final long FULL_PAUSE_MILLIS = 5;
    private static final long POLL_MILLIS = 100;

    private final HazelcastInstance hazelcast;
    private final Leases leases;
    private final Queues queues;
    private final List<ChunkWriter> writers = new ArrayList<>();
    private final List<ChunkReader> readers = new ArrayList<>();
    private int nextLane;

    private boolean closed;

    Transport(HazelcastInstance hazelcast, Leases leases, Queues queues) {
        this.hazelcast = hazelcast;
        this.leases = leases;
        this.queues = queues;
    }

    public int lanes() {
        return queues.inputLanes();
    }

    /** The items that are sent. Each lane has a processor. */
    public BatchStage<Object> readInto(Pipeline pipeline, String name) {
        leases.hold(queues);
        IntStream.range(0, lanes()).forEach(lane -> writers.add(new ChunkWriter(queues.in(hazelcast, lane), 0, 1)));
        return pipeline.readFrom(Sources.<Object>batchFromProcessor(
                        name, ProcessorMetaSupplier.of(new QueueSource.Factory(queues))))
                .setLocalParallelism(queues.lanesPerMember());
    }

    /** Has the stage's outputs come back. */
    public void writeFrom(GeneralStage<?> stage, String name) {
        leases.hold(queues);
        IntStream.range(0, queues.outputLanes())
                .forEach(lane -> readers.add(new ChunkReader(queues.out(hazelcast, lane))));
        // The edge to a real sink would mix the lanes.
        stage.customTransform(name, new QueueSink.Factory(queues))
                .setLocalParallelism(queues.lanesPerMember())
                .writeTo(Sinks.noop());
    }

    /** For a job without results: has it fail once this process is gone or has given it up. */
    public void guard(GeneralStage<?> stage) {
        leases.hold(queues);
        stage.customTransform("lease", new LeaseGuard.Factory(queues))
                .setLocalParallelism(1)
                .writeTo(Sinks.noop());
    }

    /** Waits while the lane is full. Closing ends the wait. */
    public void send(int lane, List<Object> items) throws InterruptedException {
        long bytes = Chunks.bytesOf(items);
        while (!offer(lane, items, bytes)) {
            Thread.sleep(FULL_PAUSE_MILLIS);
        }
    }

    /** Spreads the items over the lanes that have room. Returns false if none has. */
    public synchronized boolean deal(List<Object> items) {
        checkOpen();
        long bytes = Chunks.bytesOf(items);
        List<Integer> open = IntStream.range(0, lanes())
                .map(offset -> (nextLane + offset) % lanes())
                .filter(lane -> writers.get(lane).hasRoom(bytes))
                .limit(items.size())
                .boxed()
                .toList();
        for (int share = 0; share < open.size(); share++) {
            writers.get(open.get(share))
                    .write(IntStream.iterate(share, i -> i < items.size(), i -> i + open.size())
                            .mapToObj(items::get)
                            .toList());
            nextLane = open.get(share) + 1;
        }
        return !open.isEmpty();
    }

    /** Nothing more is sent. */
    public synchronized void finish() {
        checkOpen();
        writers.forEach(ChunkWriter::end);
    }

    /** The lane's next results; none if none have come in time. Null once the job has succeeded, and all are taken. */
    public @Nullable List<Object> receive(Job job, int lane, long patienceMillis) throws InterruptedException {
        boolean ended = job.getFuture().isDone();
        if (!ended) {
            heartbeat();
        }
        if (lane < readers.size() && !readers.get(lane).hasEnded()) {
            List<Object> results = readers.get(lane).read(ended ? 0 : patienceMillis);
            if (results != null) {
                if (readers.stream().allMatch(ChunkReader::hasEnded)) {
                    queues.confirmResults(hazelcast);
                }
                return results;
            }
            if (ended) {
                JobControl.join(job);
                throw Chunks.lost();
            }
        } else if (JobControl.hasEndedWithin(job, Duration.ofMillis(patienceMillis))) {
            JobControl.join(job);
            return null;
        }
        return List.of();
    }

    /** For when all results have been received. Returns once the job has succeeded. */
    public void awaitEnd(Job job) throws InterruptedException {
        int lane = 0;
        for (List<Object> rest; (rest = receive(job, lane, POLL_MILLIS)) != null; ) {
            if (!rest.isEmpty()) {
                throw new IllegalStateException("a lane has more results than items");
            }
            if (lane + 1 < readers.size() && readers.get(lane).hasEnded()) {
                lane++;
            }
        }
    }

    /** For when the job has ended. */
    @Override
    public synchronized void close() {
        closed = true;
        leases.release(queues);
    }

    private synchronized boolean offer(int lane, List<Object> items, long bytes) {
        checkOpen();
        boolean room = writers.get(lane).hasRoom(bytes);
        if (room) {
            writers.get(lane).write(items);
        }
        return room;
    }

    private synchronized void heartbeat() {
        checkOpen();
        writers.forEach(ChunkWriter::heartbeat);
    }

    /** Using a queue that has been destroyed would create it again. */
    private void checkOpen() {
        if (closed) {
            throw new CancellationException();
        }
    }
}
