package io.jetsnake.cli;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hazelcast.jet.Job;
import io.jetsnake.client.Failures;
import io.jetsnake.client.JobControl;
import io.jetsnake.client.RunFailedException;
import io.jetsnake.client.Transport;
import io.jetsnake.client.records.Row;
import io.jetsnake.internal.Threads;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends rows through a {@link Transport} with a lane for each worker, and hands their results on in input order. */
final class OrderedRows {
    /** A row stays here until it has its result. */
    private static final int CHUNKS_PER_LANE = 6;

    private static final long POLL_MILLIS = 100;

    /** Says from which lane these rows' results come. One without rows is the end, or why the input broke off. */
    private record Ticket(
            int lane, List<Row> rows, @Nullable Exception failure) {}

    private final Transport transport;
    private final Job job;
    private final BlockingQueue<Ticket> tickets;
    private final List<Deque<Object>> received;

    OrderedRows(Transport transport, Job job) {
        this.transport = transport;
        this.job = job;
        this.tickets = new ArrayBlockingQueue<>(CHUNKS_PER_LANE * transport.lanes());
        this.received = Stream.<Deque<Object>>generate(ArrayDeque::new)
                .limit(transport.lanes())
                .toList();
    }

    void run(ReadAhead input, RunOutput receiver) throws Exception {
        Threads.start("feeder", () -> feed(input));
        while (true) {
            Ticket ticket = tickets.poll(POLL_MILLIS, MILLISECONDS);
            if (ticket == null) {
                if (job.getFuture().isDone()) {
                    JobControl.join(job);
                }
            } else if (ticket.failure != null) {
                throw ticket.failure;
            } else if (ticket.rows.isEmpty()) {
                transport.awaitEnd(job);
                return;
            } else {
                for (Row row : ticket.rows) {
                    receiver.accept(row, row.problem() == null ? nextResult(ticket.lane, receiver) : null);
                }
                receiver.flush(ticket.rows.size());
            }
        }
    }

    private Object nextResult(int lane, RunOutput receiver) throws InterruptedException {
        Deque<Object> results = received.get(lane);
        while (results.isEmpty()) {
            receiver.flush(0);
            results.addAll(
                    requireNonNull(transport.receive(job, lane, POLL_MILLIS), "a lane has fewer results than rows"));
        }
        return results.remove();
    }

    private void feed(ReadAhead input) {
        Exception failure = null;
        try {
            int lane = 0;
            int lanes = transport.lanes();
            for (List<Row> rows = input.take(); !rows.isEmpty(); rows = input.take()) {
                // Even a short input is spread over all workers.
                int share = (rows.size() + lanes - 1) / lanes;
                for (int start = 0; start < rows.size(); start += share, lane = (lane + 1) % lanes) {
                    send(lane, rows.subList(start, Math.min(rows.size(), start + share)));
                }
            }
            transport.finish();
        } catch (Exception e) {
            failure = e;
        } catch (OutOfMemoryError e) {
            failure = new RunFailedException(Failures.describe(e));
        }
        try {
            tickets.put(new Ticket(0, List.of(), failure));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** The ticket follows the rows, or a failure to send them would leave the other thread waiting for their results. */
    private void send(int lane, List<Row> rows) throws InterruptedException {
        List<Object> values = rows.stream()
                .filter(row -> row.problem() == null)
                .map(Row::value)
                .toList();
        if (!values.isEmpty()) {
            transport.send(lane, values);
        }
        tickets.put(new Ticket(lane, rows, null));
    }
}
