package io.jetsnake.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Wheels;
import java.nio.file.Path;
import java.util.List;

/** What every two-member cluster must do, wherever its members run. */
final class Smoke {
    private Smoke() {}

    static void check(Cluster cluster, Path temporary) {
        List<String> items = Jobs.numbers(2000);
        Project project = new Project(temporary)
                .file(Wheels.fileName("model", "1"), Wheels.of("model", "1", "installed"))
                .file("requirements.txt", "--no-index\n./" + Wheels.fileName("model", "1"))
                .file("init.sh", "python -c 'import model; print(model.VALUE, end=\"\")' > fitted")
                .file("pyproject.toml", "[project]\nrequires-python = '>=3.7'")
                .file(".jetsnakeignore", "*.log");
        run(cluster, project.each("f'{item} {open(\"fitted\").read()} {os.getpid()}/{os.getcwd()}'"), items);
        List<String[]> results = cluster.client().<String>getList("results").stream()
                .map(result -> result.split(" "))
                .toList();
        assertThat(results).map(fields -> fields[0]).containsExactlyInAnyOrderElementsOf(items);
        assertThat(results).map(fields -> fields[1]).containsOnly("installed");
        assertThat(results.stream().map(fields -> fields[2]).distinct()).hasSize(2);

        // Only the second member, which is not the master, has this port among its JVM's arguments in that place.
        var failing = new Project(temporary).handler("""
                        import os
                        def transform_list(items):
                            jvm = open(f'/proc/{os.getppid()}/stat').read().rpartition(')')[2].split()[1]
                            if open(f'/proc/{jvm}/cmdline').read().split('MemberMain')[1].split('\\0')[2] == '%d':
                                raise ValueError('the whole message: é' + 'x' * 20_000 + ' ends here')
                            return items
                        """.formatted(cluster.port(1)));
        assertThat(Jobs.failure(submit(cluster, failing, items)))
                .contains("on member [127.0.0.1]:" + cluster.port(1), "line 5, in transform_list")
                .contains("ValueError: the whole message: é" + "x".repeat(20_000) + " ends here");
    }

    static Job submit(Cluster cluster, PythonServiceConfig config, List<String> items) {
        return cluster.client()
                .getJet()
                .newJob(ClusterJobs.batch(config, items, "results"), cluster.jobConfig(ClusterJobs.class));
    }

    static void run(Cluster cluster, PythonServiceConfig config, List<String> items) {
        submit(cluster, config, items).join();
    }
}
