package io.jetsnake.internal.hazelcast;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.internal.serialization.impl.HeapData;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import com.hazelcast.jet.impl.JetClientInstanceImpl;
import com.hazelcast.jet.impl.JobAndSqlSummary;
import com.hazelcast.jet.impl.JobExecutionRecord;
import com.hazelcast.jet.impl.JobRepository;
import com.hazelcast.jet.impl.deployment.IMapInputStream;
import com.hazelcast.jet.impl.util.AsyncSnapshotWriterImpl.SnapshotDataKey;
import com.hazelcast.jet.impl.util.Util;
import com.hazelcast.map.IMap;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.zip.ZipInputStream;

/** What the cluster keeps of a job: its resources, its snapshots and its record. */
public final class JobStorage {
    private JobStorage() {}

    public static byte[] serialize(HazelcastInstance member, Object value) {
        return Util.getSerializationService(member).toData(value).toByteArray();
    }

    public static Object deserialize(HazelcastInstance member, byte[] bytes) {
        return Util.getSerializationService(member).toObject(new HeapData(bytes));
    }

    /**
     * Streams an attached file from the cluster. The public {@code attachedFile} cannot be cancelled, and leaves a
     * second copy in {@code java.io.tmpdir} that nobody removes after a crash.
     */
    public static InputStream openAttachment(HazelcastInstance member, long jobId, String id) throws IOException {
        ZipInputStream zip =
                new ZipInputStream(new IMapInputStream(resourcesOf(member, jobId), JobRepository.fileKeyName(id)));
        zip.getNextEntry();
        return zip;
    }

    /** A map of our own. Jet takes a job's id from its name, and so removes it once that job has ended. */
    public static <V> IMap<String, V> mapOf(HazelcastInstance hazelcast, long jobId, String name) {
        return hazelcast.getMap(JobRepository.jobResourcesMapName(jobId) + "." + name);
    }

    public static <V> IMap<String, V> resourcesOf(HazelcastInstance member, long jobId) {
        return member.getMap(JobRepository.jobResourcesMapName(jobId));
    }

    /** The names of the vertices that have saved anything in the snapshot that this execution starts from. */
    public static Set<String> verticesInSnapshot(ProcessorMetaSupplier.Context context) {
        HazelcastInstance member = context.hazelcastInstance();
        JobExecutionRecord record = new JobRepository(member).getJobExecutionRecord(context.jobId());
        boolean hasOwn = record != null && record.snapshotId() >= 0;
        String exported =
                hasOwn ? record.exportedSnapshotName() : context.jobConfig().getInitialSnapshotName();
        if (!hasOwn && exported == null) {
            return Set.of();
        }
        String map = exported == null
                ? JobRepository.snapshotDataMapName(context.jobId(), record.dataMapIndex())
                : JobRepository.exportedSnapshotMapName(exported);
        return member.getMap(map).keySet().stream()
                .filter(SnapshotDataKey.class::isInstance)
                .map(key -> ((SnapshotDataKey) key).vertexName())
                .collect(Collectors.toSet());
    }

    /** The id of the job's last successful snapshot, or a negative number. */
    public static long lastSnapshot(HazelcastInstance hazelcast, long jobId) {
        JobExecutionRecord record = new JobRepository(hazelcast).getJobExecutionRecord(jobId);
        return record == null ? -1 : record.snapshotId();
    }

    /** When each job that has ended did so, in milliseconds of the epoch, by its id. For a client. */
    public static Map<Long, Long> completionTimes(HazelcastInstance client) {
        return ((JetClientInstanceImpl) client.getJet())
                .getJobAndSqlSummaryList().stream()
                        .filter(job -> job.getCompletionTime() > 0)
                        .collect(Collectors.toMap(
                                JobAndSqlSummary::getJobId, JobAndSqlSummary::getCompletionTime, Math::max));
    }
}
