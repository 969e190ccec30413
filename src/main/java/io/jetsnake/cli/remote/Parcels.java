package io.jetsnake.cli.remote;

import static java.util.Objects.requireNonNull;

import com.hazelcast.collection.IQueue;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.core.AbstractProcessor;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.BatchSource;
import com.hazelcast.jet.pipeline.Sink;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.SourceBuilder;
import com.hazelcast.map.IMap;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The two queues between a Python program and one of its jobs. A parcel is a run of items that Python has packed, and
 * that Java never opens. The queues hold lists of parcels.
 */
public record Parcels(Lease lease, long number) implements Serializable {
    /** With this many lists unread, the job waits for the program. */
    private static final int MAX_UNREAD = 8;

    private static final int LIST_BYTES = 512 << 10;
    private static final long CHECK_NANOS = 1_000_000_000;

    /** An empty list is the end. */
    public IQueue<List<byte[]>> in(HazelcastInstance hazelcast) {
        return lease.queue(hazelcast, number + ".in");
    }

    public IQueue<List<byte[]>> out(HazelcastInstance hazelcast) {
        return lease.queue(hazelcast, number + ".out");
    }

    /** Whether a list of this size should go into its queue now. */
    public static boolean isFull(int parcels, long bytes) {
        return parcels >= 4096 || bytes >= LIST_BYTES;
    }

    /** How many lists the job has taken, the empty one included; -1 unless it has completed. */
    public long listsTaken(HazelcastInstance hazelcast) {
        return lease.counts(hazelcast).getOrDefault(number + ".in", -1L);
    }

    /** How many lists the job has put out; -1 unless it has completed. */
    public long listsGiven(HazelcastInstance hazelcast) {
        IMap<String, Long> counts = lease.counts(hazelcast);
        Long members = counts.get(number + ".members");
        if (members == null) {
            return -1;
        }
        Set<String> keys = LongStream.range(0, members)
                .mapToObj(index -> number + ".out." + index)
                .collect(Collectors.toSet());
        Collection<Long> given = counts.getAll(keys).values();
        return given.size() < members
                ? -1
                : given.stream().mapToLong(Long::longValue).sum();
    }

    public void forgetCounts(HazelcastInstance hazelcast) {
        IMap<String, Long> counts = lease.counts(hazelcast);
        counts.keySet().stream().filter(key -> key.startsWith(number + ".")).forEach(counts::delete);
    }

    public BatchSource<byte[]> source() {
        return SourceBuilder.batch("items", context -> new Supply(this, context.hazelcastInstance()))
                .<byte[]>fillBufferFn(Supply::fill)
                .build();
    }

    public Sink<Object> sink() {
        return Sinks.fromProcessor("results", ProcessorMetaSupplier.of(1, () -> new Delivery(this)));
    }

    private static final class Supply {
        private final Parcels parcels;
        private final HazelcastInstance member;
        private long taken;

        Supply(Parcels parcels, HazelcastInstance member) {
            this.parcels = parcels;
            this.member = member;
        }

        void fill(SourceBuilder.SourceBuffer<byte[]> buffer) {
            List<byte[]> next = parcels.lease.poll(member, parcels.in(member));
            if (next == null) {
                return;
            }
            taken++;
            next.forEach(buffer::add);
            if (next.isEmpty()) {
                parcels.lease.counts(member).set(parcels.number + ".in", taken);
                buffer.close();
            }
        }
    }

    private static final class Delivery extends AbstractProcessor {
        private final Parcels parcels;
        private @Nullable HazelcastInstance member;
        private int index;
        private int members;
        private long given;
        private long checked = System.nanoTime();

        Delivery(Parcels parcels) {
            this.parcels = parcels;
        }

        @Override
        public boolean isCooperative() {
            return false;
        }

        @Override
        protected void init(Context context) {
            member = context.hazelcastInstance();
            index = context.globalProcessorIndex();
            members = context.totalParallelism();
        }

        @Override
        public boolean tryProcess() {
            if (System.nanoTime() - checked > CHECK_NANOS) {
                parcels.lease.check(requireNonNull(member));
                checked = System.nanoTime();
            }
            return true;
        }

        @Override
        public void process(int ordinal, Inbox inbox) {
            tryProcess();
            IQueue<List<byte[]>> queue = parcels.out(requireNonNull(member));
            if (queue.size() < MAX_UNREAD) {
                List<byte[]> list = new ArrayList<>();
                for (long bytes = 0; !inbox.isEmpty() && !isFull(list.size(), bytes); ) {
                    byte[] parcel = (byte[]) inbox.poll();
                    list.add(parcel);
                    bytes += parcel.length;
                }
                queue.add(list);
                given++;
            }
        }

        @Override
        public boolean complete() {
            parcels.lease
                    .counts(requireNonNull(member))
                    .putAll(Map.of(
                            parcels.number + ".members", (long) members, parcels.number + ".out." + index, given));
            return true;
        }
    }
}
