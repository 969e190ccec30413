package io.jetsnake.internal.stage;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.impl.JetEvent;
import com.hazelcast.jet.impl.JobRepository;
import com.hazelcast.jet.impl.deployment.IMapInputStream;
import com.hazelcast.jet.impl.pipeline.PipelineImpl;
import com.hazelcast.jet.pipeline.Pipeline;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipInputStream;
import org.jspecify.annotations.Nullable;

/** Every use of Jet's non-public classes. The version matrix checks them against each supported release. */
final class JetInternals {
    private JetInternals() {}

    /** In a stream with timestamps, Jet hands a custom processor each item in an envelope. */
    static Object payloadOf(Object item) {
        return item instanceof JetEvent<?> event ? event.payload() : item;
    }

    static boolean hasTimestamp(@Nullable Object item) {
        return item instanceof JetEvent;
    }

    /** Gives a result the timestamp of its input, if that has one. */
    static Object inPlaceOf(Object item, Object result) {
        return item instanceof JetEvent<?> event ? JetEvent.jetEvent(event.timestamp(), result) : result;
    }

    static Set<String> attachmentIds(Pipeline pipeline) {
        return ((PipelineImpl) pipeline).attachedFiles().keySet();
    }

    static void attach(Pipeline pipeline, String id, File file) {
        ((PipelineImpl) pipeline).attachFiles(Map.of(id, file));
    }

    /**
     * Streams an attached file from the cluster. The public {@code attachedFile} cannot be cancelled, and leaves a
     * second copy in {@code java.io.tmpdir} that nobody removes after a crash.
     */
    static InputStream openAttachment(HazelcastInstance member, long jobId, String id) throws IOException {
        ZipInputStream zip = new ZipInputStream(new IMapInputStream(
                member.getMap(JobRepository.jobResourcesMapName(jobId)), JobRepository.fileKeyName(id)));
        zip.getNextEntry();
        return zip;
    }
}
