package io.jetsnake.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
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

    @Test
    void aJobOutlivesAMemberWhoseProcessesAreAllTerminatedAtOnce(@TempDir Path directory) throws Exception {
        var config = project.handler("""
                import os, time
                print(file=open('$OUT/started', 'a'), flush=True)
                def transform_list(items):
                    while not os.path.exists('$OUT/go'): time.sleep(0.01)
                    return items
                """);
        try (Cluster cluster = new Cluster(Cluster.Layout.MEMBER_CLASS_PATH, directory).start(2)) {
            Job job = Smoke.submit(cluster, config, Jobs.numbers(100));
            project.awaitEvidence("started", 2);
            cluster.member(1).descendants().forEach(ProcessHandle::destroy);
            cluster.member(1).toHandle().destroy();
            cluster.awaitSize(1);
            project.signal("go");
            job.join();
            assertThat(cluster.client().<String>getList("results")).containsAll(Jobs.numbers(100));
        }
    }
}
