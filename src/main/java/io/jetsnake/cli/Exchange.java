package io.jetsnake.cli;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import io.jetsnake.cli.records.Row;
import io.jetsnake.cli.remote.Lanes;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Streams rows through a job's {@link Lanes}, and hands the results on in input order. Only a few chunks are out at a
 * time, so a slow reader of the output holds back the input, and nothing is overwritten.
 */
final class Exchange {
    private static final int CHUNKS_PER_LANE = 6;
    private static final long POLL_MILLIS = 100;

    /** Takes each row in order. */
    interface Receiver {
        /** The result is null for a row that could not be read, and a {@code PythonError} for one that failed. */
        void accept(Row row, @Nullable Object result) throws IOException;

        /** Nothing more comes for the moment. */
        void flush(int rows) throws IOException;
    }

    /** Says from which lane these rows' results come. One without rows is the end, or why the input broke off. */
    private record Ticket(
            int lane, List<Row> rows, @Nullable Exception failure) {}

    private final HazelcastInstance hazelcast;
    private final Lanes lanes;
    private final Job job;
    private final BlockingQueue<Ticket> tickets;
    private final List<Deque<Object>> received;

    Exchange(HazelcastInstance hazelcast, Lanes lanes, Job job) {
        this.hazelcast = hazelcast;
        this.lanes = lanes;
        this.job = job;
        this.tickets = new ArrayBlockingQueue<>(CHUNKS_PER_LANE * lanes.count());
        this.received = Stream.<Deque<Object>>generate(ArrayDeque::new)
                .limit(lanes.count())
                .toList();
    }

    void run(Intake intake, Receiver receiver) throws Exception {
        Thread feeder = new Thread(() -> feed(intake), "jetsnake feeder");
        feeder.setDaemon(true);
        feeder.start();
        while (true) {
            Ticket ticket = tickets.poll(POLL_MILLIS, MILLISECONDS);
            if (ticket == null) {
                if (job.getFuture().isDone()) {
                    Session.join(job);
                }
            } else if (ticket.failure != null) {
                throw ticket.failure;
            } else if (ticket.rows.isEmpty()) {
                Session.join(job);
                return;
            } else {
                for (Row row : ticket.rows) {
                    receiver.accept(row, row.problem() == null ? nextResult(ticket.lane, receiver) : null);
                }
                receiver.flush(ticket.rows.size());
            }
        }
    }

    private Object nextResult(int lane, Receiver receiver) throws InterruptedException, IOException {
        Deque<Object> results = received.get(lane);
        while (results.isEmpty()) {
            receiver.flush(0);
            boolean ended = job.getFuture().isDone();
            List<Object> more = lanes.out(hazelcast, lane).poll(POLL_MILLIS, MILLISECONDS);
            if (more != null) {
                results.addAll(more);
            } else if (ended) {
                Session.join(job);
                throw Stop.failure("the job has ended, but results are missing. Was a queue in the cluster cleared?");
            }
        }
        return results.remove();
    }

    private void feed(Intake intake) {
        Exception failure = null;
        try {
            int lane = 0;
            for (List<Row> rows = intake.take(); !rows.isEmpty(); rows = intake.take()) {
                // Even a short input is spread over all workers.
                int share = (rows.size() + lanes.count() - 1) / lanes.count();
                for (int start = 0; start < rows.size(); start += share, lane = (lane + 1) % lanes.count()) {
                    send(lane, rows.subList(start, Math.min(rows.size(), start + share)));
                }
            }
            for (lane = 0; lane < lanes.count(); lane++) {
                lanes.in(hazelcast, lane).add(new ArrayList<>());
            }
        } catch (Exception e) {
            failure = e;
        }
        try {
            tickets.put(new Ticket(0, List.of(), failure));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void send(int lane, List<Row> rows) throws InterruptedException {
        tickets.put(new Ticket(lane, rows, null));
        List<Object> values = new ArrayList<>(rows.size());
        for (Row row : rows) {
            if (row.problem() == null) {
                values.add(row.value());
            }
        }
        if (!values.isEmpty() && !Resources.isExiting()) {
            lanes.in(hazelcast, lane).add(values);
        }
    }
}
