package io.jetsnake.cli;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Streams lines through a job's {@link Lanes}, and writes the results in input order. Only a few chunks are out at a
 * time, so a slow reader of the output holds back the input.
 */
final class Exchange {
    private static final int CHUNK_LINES = 1024;
    private static final int CHUNK_CHARACTERS = 256 << 10;
    private static final int CHUNKS_PER_LANE = 4;
    private static final long POLL_MILLIS = 100;
    private static final Ticket END = new Ticket(0, 0);

    /** Says that the next so many results come from that lane. */
    private record Ticket(int lane, int count) {}

    private final HazelcastInstance hazelcast;
    private final Lanes lanes;
    private final int laneCount;
    private final BlockingQueue<Ticket> tickets;
    private final List<Deque<Object>> received;

    Exchange(HazelcastInstance hazelcast, Lanes lanes) {
        this.hazelcast = hazelcast;
        this.lanes = lanes;
        this.laneCount = lanes.perMember();
        this.tickets = new ArrayBlockingQueue<>(CHUNKS_PER_LANE * laneCount);
        this.received =
                Stream.<Deque<Object>>generate(ArrayDeque::new).limit(laneCount).toList();
    }

    void run(Job job, BufferedReader input, Writer output) throws IOException, InterruptedException {
        CompletableFuture<Void> fed = new CompletableFuture<>();
        // A daemon, because nothing can interrupt a read of standard input.
        Thread feeder = new Thread(() -> feed(input, fed), "jetsnake input");
        feeder.setDaemon(true);
        feeder.start();
        for (Ticket ticket = null; !END.equals(ticket); ) {
            ticket = tickets.poll(POLL_MILLIS, MILLISECONDS);
            if (ticket == null) {
                fed.getNow(null);
                job.getFuture().getNow(null);
            } else {
                write(ticket, job, output);
            }
        }
        job.join();
    }

    private void write(Ticket ticket, Job job, Writer output) throws IOException, InterruptedException {
        Deque<Object> results = received.get(ticket.lane);
        while (results.size() < ticket.count) {
            List<Object> more = lanes.out(hazelcast, ticket.lane).poll(POLL_MILLIS, MILLISECONDS);
            if (more == null) {
                job.getFuture().getNow(null);
            } else {
                results.addAll(more);
            }
        }
        for (int i = 0; i < ticket.count; i++) {
            output.append((String) results.remove()).append('\n');
        }
        output.flush();
    }

    private void feed(BufferedReader input, CompletableFuture<Void> fed) {
        try {
            int lane = 0;
            for (List<Object> chunk = readChunk(input); !chunk.isEmpty(); chunk = readChunk(input)) {
                tickets.put(new Ticket(lane, chunk.size()));
                lanes.in(hazelcast, lane).add(chunk);
                lane = (lane + 1) % laneCount;
            }
            for (lane = 0; lane < laneCount; lane++) {
                lanes.in(hazelcast, lane).add(new ArrayList<>());
            }
            tickets.put(END);
        } catch (IOException | InterruptedException | RuntimeException e) {
            fed.completeExceptionally(e);
        }
    }

    private static List<Object> readChunk(BufferedReader input) throws IOException {
        List<Object> chunk = new ArrayList<>();
        long characters = 0;
        while (chunk.size() < CHUNK_LINES && characters < CHUNK_CHARACTERS && (chunk.isEmpty() || input.ready())) {
            String line = input.readLine();
            if (line == null) {
                break;
            }
            chunk.add(line);
            characters += line.length();
        }
        return chunk;
    }
}
