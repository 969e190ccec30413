package io.jetsnake.cluster;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.images.builder.ImageFromDockerfile;
import org.testcontainers.utility.MountableFile;

class ContainerIT {
    @Test
    void aClientRunsAProjectOnTwoContainers(@TempDir Path directory) throws Exception {
        assumeTrue(System.getProperty("os.name").equals("Linux"), "Members share the host's loopback only on Linux");
        assumeTrue(DockerClientFactory.instance().isDockerAvailable(), "There is no Docker engine");
        ImageFromDockerfile image = new ImageFromDockerfile()
                .withDockerfileFromBuilder(file -> file.from("eclipse-temurin:17-jre")
                        .run("apt-get update && apt-get install -y --no-install-recommends python3 python3-pip"));
        try (Cluster cluster = new Cluster(Cluster.Layout.JOB_JAR, directory).with("-Ddetached=true");
                GenericContainer<?> first = member(image, cluster, directory, 0);
                GenericContainer<?> second = member(image, cluster, directory, 1)) {
            first.start();
            cluster.awaitSize(1);
            second.start();
            cluster.awaitSize(2);
            Smoke.check(cluster, directory);
        }
    }

    private static GenericContainer<?> member(ImageFromDockerfile image, Cluster cluster, Path directory, int index) {
        return new GenericContainer<>(image)
                .withNetworkMode("host")
                .withCopyFileToContainer(MountableFile.forHostPath(directory), directory.toString())
                .withWorkingDirectory(directory.toString())
                .withCommand(Stream.concat(Stream.of("java"), cluster.javaArguments(index).stream())
                        .toArray(String[]::new));
    }
}
