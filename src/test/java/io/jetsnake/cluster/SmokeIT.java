package io.jetsnake.cluster;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SmokeIT {
    @ParameterizedTest
    @EnumSource
    void aClientRunsAProjectOnTwoMembers(Cluster.Layout layout, @TempDir Path directory) throws Exception {
        try (Cluster cluster = new Cluster(layout, directory)) {
            Smoke.check(cluster.start(2), directory);
        }
    }
}
