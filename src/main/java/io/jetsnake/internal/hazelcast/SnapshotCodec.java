package io.jetsnake.internal.hazelcast;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.internal.partition.IPartitionService;
import com.hazelcast.internal.serialization.SerializationService;
import com.hazelcast.internal.serialization.impl.HeapData;
import com.hazelcast.internal.serialization.impl.compact.Schema;
import com.hazelcast.internal.serialization.impl.compact.schema.MemberSchemaService;
import com.hazelcast.jet.core.Inbox;
import com.hazelcast.jet.core.ProcessorSupplier;
import com.hazelcast.jet.impl.execution.init.Contexts;
import com.hazelcast.jet.impl.util.ArrayDequeInbox;
import com.hazelcast.jet.impl.util.ProgressTracker;
import com.hazelcast.jet.impl.util.Util;
import com.hazelcast.spi.impl.NodeEngineImpl;
import java.util.Collection;
import java.util.List;

/** Serializes and partitions a snapshot's entries as Jet does, with the job's own serializers. Any thread may use it. */
public final class SnapshotCodec {
    private final SerializationService serialization;
    private final IPartitionService partitions;
    private final MemberSchemaService schemas;

    public SnapshotCodec(ProcessorSupplier.Context context) {
        NodeEngineImpl member = Util.getNodeEngine(context.hazelcastInstance());
        this.serialization = ((Contexts.ProcSupplierCtx) context).serializationService();
        this.partitions = member.getPartitionService();
        this.schemas = member.getNode().getSchemaService();
    }

    /** It is new whenever all members have stopped. */
    public static String clusterIdOf(HazelcastInstance member) {
        return String.valueOf(Util.getNodeEngine(member).getClusterService().getClusterId());
    }

    public static Inbox inboxOf(Collection<Object> items) {
        ArrayDequeInbox inbox = new ArrayDequeInbox(new ProgressTracker());
        inbox.queue().addAll(items);
        return inbox;
    }

    public byte[] write(Object value) {
        return serialization.toData(value).toByteArray();
    }

    public Object read(byte[] bytes) {
        return serialization.toObject(new HeapData(bytes));
    }

    public int partitionOf(byte[] key) {
        return partitions.getPartitionId(new HeapData(key));
    }

    public int partitionCount() {
        return partitions.getPartitionCount();
    }

    /** A value in Compact serialization names its schema, which only the cluster has. */
    public List<byte[]> schemas() {
        return schemas.getAllSchemas().stream().map(this::write).toList();
    }

    /** For each member. */
    public void addSchemas(List<byte[]> stored) {
        stored.forEach(schema -> schemas.putLocal((Schema) read(schema)));
    }
}
