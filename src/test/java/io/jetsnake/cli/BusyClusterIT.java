package io.jetsnake.cli;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.collection.IQueue;
import com.hazelcast.config.CacheSimpleConfig;
import com.hazelcast.core.DistributedObject;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.test.TestSources;
import com.hazelcast.map.IMap;
import io.jetsnake.client.Loopback;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Shell;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The launcher against a member that others use too, for what our client cannot list or ask. */
class BusyClusterIT extends WithProject {
    private static HazelcastInstance member;
    private static Job light;

    @BeforeAll
    static void startMember() {
        member = Hazelcast.newHazelcastInstance(
                Loopback.member().addCacheConfig(new CacheSimpleConfig().setName("prices")));
        member.getCacheManager().getCache("prices").put(1, 1);
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(TestSources.itemStream(1)).withoutTimestamps().writeTo(Sinks.noop());
        light = member.getJet().newLightJob(pipeline);
    }

    @AfterAll
    static void stopMember() {
        member.getLifecycleService().terminate();
    }

    @Test
    @Tag("slow")
    void runAndCheckLeaveNothing() throws Exception {
        project.handler(Project.ECHO);

        Shell run = new Launcher(temporary).run("a\n", inCluster("run", project.root(), "--profile"));
        Shell check = new Launcher(temporary).run("", inCluster("check"));

        assertThat(run.output()).isEqualTo("echo-a\n");
        assertThat(check.output()).contains("Uploads");
        assertThat(run.err() + check.err()).doesNotContain("jetsnake:");
        Waiting.await().until(BusyClusterIT::ours, List::isEmpty);
    }

    @Test
    void aLightJobIsListedAndCanBeCancelled() throws Exception {
        assertThat(new Launcher(temporary).run("", inCluster("jobs")).output())
                .containsPattern(light.getIdString() + " +- +RUNNING");

        new Launcher(temporary)
                .run("", inCluster("cancel", light.getIdString()))
                .output();

        assertThatThrownBy(light::join).isInstanceOf(CancellationException.class);
    }

    @Test
    void theJobOfAKilledCommandEndsWithItsLeaseAndLeavesNothing() throws Exception {
        project.handler(Project.ECHO);
        Process command = new Launcher(temporary).start(inCluster("run", project.root(), "--parallelism", 2));
        try {
            command.outputWriter().append("a\n").flush();
            assertThat(command.inputReader().readLine()).isEqualTo("echo-a");
        } finally {
            command.destroyForcibly().waitFor(30, SECONDS);
        }
        assertThatTheJobEndsWithItsLease();
    }

    @Test
    void theResultsThatAKilledCommandHasNotReadAreRemovedToo() throws Exception {
        project.handler("def transform_list(items): return [item * 1_000_000 for item in items]");
        Process command = new Launcher(temporary).start(inCluster("run", project.root(), "--parallelism", 1));
        try {
            command.outputWriter().append("a\n").flush();
            assertThat(command.getInputStream().read()).isEqualTo('a');
            // Nobody reads its output, so it reads no more results.
            command.outputWriter().append("b\n").close();
            Waiting.await().until(() -> queues(".out").anyMatch(queue -> queue.size() >= 2));
        } finally {
            command.destroyForcibly().waitFor(30, SECONDS);
        }

        assertThatTheJobEndsWithItsLease();
    }

    @Test
    void aQueueThatIsClearedBeforeTheEndOfTheInputFailsTheRun() throws Exception {
        Path go = temporary.resolve("go");
        project.handler(Project.ECHO);
        project.file("init.sh", "until [ -e '" + go + "' ]; do sleep 0.05; done");
        Process command = new Launcher(temporary).start(inCluster("run", project.root(), "--parallelism", 1));
        try {
            command.outputWriter().append("a\n").flush();
            Waiting.await().until(() -> queues(".in").anyMatch(queue -> !queue.isEmpty()));
            queues(".in").forEach(IQueue::clear);
            Files.createFile(go);

            Waiting.await().until(() -> !command.isAlive());
            assertThat(command.exitValue()).isEqualTo(1);
            assertThat(command.inputReader().readLine()).isNull();
        } finally {
            command.destroyForcibly().waitFor(30, SECONDS);
        }
        Waiting.await().until(BusyClusterIT::ours, List::isEmpty);
    }

    private static Stream<IQueue<List<Object>>> queues(String suffix) {
        return ours().stream().filter(name -> name.endsWith(suffix)).map(member::getQueue);
    }

    private static void assertThatTheJobEndsWithItsLease() {
        Job job = member.getJet().getJobs().stream()
                .filter(each -> !each.isLightJob() && !each.getStatus().isTerminal())
                .findAny()
                .orElseThrow();
        IMap<String, Object> leases = member.getMap(ours().stream()
                .filter(name -> name.endsWith("leases"))
                .findAny()
                .orElseThrow());

        for (String lease : List.copyOf(leases.keySet())) {
            assertThat(leases.getEntryView(lease).getTtl()).isEqualTo(60_000);
        }
        leases.clear(); // In place of that minute.

        assertThat(Jobs.failure(job)).contains("has not been heard from");
        Waiting.await().until(BusyClusterIT::ours, List::isEmpty);
    }

    private static List<String> ours() {
        return member.getDistributedObjects().stream()
                .map(DistributedObject::getName)
                .filter(name -> name.startsWith("jetsnake"))
                .toList();
    }

    private static Object[] inCluster(Object... arguments) {
        String address =
                "127.0.0.1:" + member.getCluster().getLocalMember().getAddress().getPort();
        return Stream.concat(
                        Stream.of(arguments),
                        Stream.of(
                                "--cluster",
                                address,
                                "--cluster-name",
                                member.getConfig().getClusterName()))
                .toArray();
    }
}
