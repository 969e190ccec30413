package io.jetsnake.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.config.JobConfig;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.support.Shell;
import io.jetsnake.support.WithProject;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The client streams a project that is several times the size of its heap, and does not compress. */
@Tag("slow")
class LargeProjectIT extends WithProject {
    @TempDir
    private Path directory;

    @Test
    void aProjectOfTwiceTheClientsHeapArrivesWhole() throws Exception {
        upload(128, "-Xmx64m");
    }

    @Test
    @Tag("soak")
    void aGigabyteArrivesFromAClientWith256Megabytes() throws Exception {
        upload(1024, "-Xmx256m");
    }

    private void upload(int megabytes, String clientHeap) throws Exception {
        CRC32 checksum = new CRC32();
        SplittableRandom random = new SplittableRandom(1);
        try (OutputStream out =
                new CheckedOutputStream(Files.newOutputStream(project.root().resolve("model")), checksum)) {
            byte[] block = new byte[1 << 20];
            for (int i = 0; i < megabytes; i++) {
                random.nextBytes(block);
                out.write(block);
            }
        }
        project.each("str(__import__('zlib').crc32(open(item, 'rb').read()))");
        try (Cluster cluster = new Cluster(Cluster.Layout.MEMBER_CLASS_PATH, directory)
                .with("-Xmx2g")
                .start(1)) {
            Shell.run(
                            System.getProperty("java.home") + "/bin/java",
                            clientHeap,
                            "-cp",
                            System.getProperty("java.class.path"),
                            Submitter.class.getName(),
                            cluster.name(),
                            Integer.toString(cluster.port(0)),
                            project.root().toString())
                    .output();
            assertThat(cluster.client().<String>getList("results").get(0))
                    .isEqualTo(Long.toString(checksum.getValue()));
        }
    }

    static final class Submitter {
        public static void main(String[] arguments) {
            HazelcastInstance client = HazelcastClient.newHazelcastClient(
                    Cluster.clientConfig(arguments[0], List.of(Integer.valueOf(arguments[1]))));
            try {
                var config = new PythonServiceConfig().setBaseDir(arguments[2]).setHandlerModule("handler");
                client.getJet()
                        .newJob(
                                ClusterJobs.batch(config, List.of("model"), "results"),
                                new JobConfig().addClass(ClusterJobs.class))
                        .join();
            } finally {
                client.shutdown();
            }
        }
    }
}
