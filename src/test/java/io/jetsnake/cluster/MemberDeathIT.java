package io.jetsnake.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemberDeathIT extends WithProject {
    @ParameterizedTest(name = "kill -9: {0}")
    @ValueSource(booleans = {true, false})
    void nothingOutlivesTheJvmThoughTheHandlerIsBlocked(boolean forcibly, @TempDir Path directory) throws Exception {
        var config = project.file("init.sh", "setsid sleep 3600 & echo $! >> $OUT/pids")
                .handler("""
                        import ctypes, os, subprocess
                        def transform_list(items):
                            child = subprocess.Popen(['sh', '-c', 'trap "" TERM; sleep 3600'], start_new_session=True)
                            print(child.pid, os.getpid(), sep='\\n', file=open('$OUT/pids', 'a'), flush=True)
                            while True: ctypes.PyDLL(None).sleep(3600)
                        """);
        try (Cluster cluster = new Cluster(Cluster.Layout.JOB_JAR, directory).start(1)) {
            Smoke.submit(cluster, config, List.of("a"));
            List<String> pids = project.awaitEvidence("pids", 3);
            List<String> everything = cluster.processes();
            assertThat(everything).containsAll(pids);

            ProcessHandle jvm = cluster.member(0).toHandle();
            assertThat(forcibly ? jvm.destroyForcibly() : jvm.destroy()).isTrue();

            Waiting.untilEnded(everything);
            assertThat(cluster.temporary()).isDirectoryNotContaining("glob:**/jetsnake-run-*");
        }
    }
}
