package io.jetsnake;

import static io.jetsnake.PythonTransforms.mapUsingPythonBatch;
import static io.jetsnake.support.Jobs.numbers;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.collection.IQueue;
import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.SourceBuilder;
import com.hazelcast.jet.pipeline.Sources;
import io.jetsnake.client.Loopback;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Ports;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No source runs before every worker on every member is ready, and waiting for that holds nothing else up. */
class StartTest extends WithProject {
    /** What each of two members does in its import is filled in. */
    private static final String TWO_IMPORTS = """
            import jetsnake, os, time
            def wait():
                print(os.getpid(), file=open('$OUT/waiting', 'a'), flush=True)
                while not os.path.exists('$OUT/go'): time.sleep(0.01)
            if jetsnake.context().worker_index == 0:
                %s
            else:
                %s
            def transform_list(items): return items
            """;

    private final List<HazelcastInstance> members = new ArrayList<>();
    private final List<String> results = Jobs.newList();

    @AfterEach
    void stopMembers() {
        members.forEach(member -> member.getLifecycleService().terminate());
    }

    @Test
    void aSourceFindsTheFileThatInitWrites() {
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(Sources.files(project.out().toString()))
                .apply(mapUsingPythonBatch(
                        project.file("init.sh", "seq 0 4 > $OUT/rows").each("item")))
                .writeTo(Jobs.into(results));
        Jobs.member().getJet().newJob(pipeline).join();

        assertThat(results).containsExactlyInAnyOrderElementsOf(numbers(5));
    }

    @ParameterizedTest
    @CsvSource({"init.sh, exit 1, exited with code 1", "handler.py, import nothing, ModuleNotFoundError"})
    void aSetUpThatFailsLeavesTheSourcesItemsWhereTheyWere(String file, String content, String message) {
        PythonServiceConfig config = project.each("item");
        project.file(file, content);

        assertThat(Jobs.failure(drainQueue(Jobs.member(), config))).contains("Python stage", message);
        assertThat(queue(Jobs.member())).containsExactlyElementsOf(numbers(100));
    }

    @Test
    void cleanupRunsWhenAJavaStageFailsOnItsFirstItem() {
        var config = project.file("cleanup.sh", "echo ran >> $OUT/cleanup").each("item");

        Job job = Jobs.start(
                Jobs.member(),
                List.of("x"),
                stage -> stage.map(item -> "" + Integer.parseInt(item)).apply(mapUsingPythonBatch(config)),
                results,
                new JobConfig());

        assertThat(Jobs.failure(job)).contains("NumberFormatException");
        assertThat(project.evidence("cleanup")).hasSize(1);
    }

    @Test
    void aStageThatFailsEndsTheSetUpOfTheJobsOtherStages() {
        var hanging = project.file("init.sh", "sleep 3600").each("item");
        var broken = new Project(temporary).handler("import nothing");

        Job job = Jobs.start(
                Jobs.member(),
                List.of("a"),
                stage -> stage.apply(mapUsingPythonBatch(hanging))
                        .apply(mapUsingPythonBatch(broken))
                        .setName("broken"),
                results,
                new JobConfig());

        assertThat(Jobs.failure(job)).contains("Python stage 'broken'", "ModuleNotFoundError");
    }

    @Test
    void slowCleanUpsDelayNoOtherJob() {
        var slow = project.file("cleanup.sh", "echo >> $OUT/cleaning; until [ -e $OUT/go ]; do sleep 0.1; done")
                .each("item");
        int count = Runtime.getRuntime().availableProcessors() + 1;
        List<Job> ending =
                Stream.generate(() -> Jobs.start(slow, "a")).limit(count).toList();
        try {
            project.awaitEvidence("cleaning", count);
            assertThat(Jobs.run(new Project(temporary).each("item"), "a")).containsExactly("a");
        } finally {
            project.signal("go");
        }
        ending.forEach(Job::join);
    }

    @Test
    void oneMembersSlowImportHoldsBackTheSourcesOfAllAndCanBeCancelled() {
        HazelcastInstance member = twoMembers();
        var config = project.handler(TWO_IMPORTS.formatted("open('$OUT/ready', 'w').write('yes')", "wait()"));
        Job job = drainQueue(member, config);
        project.awaitEvidence("ready", 1);
        List<String> waiting = project.awaitEvidence("waiting", 1);

        assertThat(job.getStatus()).isEqualTo(JobStatus.STARTING);
        Jobs.cancel(job);
        assertThat(job.isUserCancelled()).isTrue();
        assertThat(waiting).noneMatch(Waiting::isRunning);
        assertThat(queue(member)).hasSize(100);
    }

    @Test
    void oneMembersFailureEndsTheOthersSetUp() {
        HazelcastInstance member = twoMembers();
        String failing = "while not os.path.exists('$OUT/waiting'): time.sleep(0.01)\n    raise KeyError('model')";

        assertThat(Jobs.failure(drainQueue(member, project.handler(TWO_IMPORTS.formatted("wait()", failing)))))
                .contains("KeyError: 'model'");
        assertThat(project.evidence("waiting")).noneMatch(Waiting::isRunning);
        assertThat(queue(member)).hasSize(100);
    }

    @ParameterizedTest
    @CsvSource({"0, true", "1, true", "1, false"})
    @Tag("slow")
    void aMemberThatLeavesDuringSetUpLeavesTheJobToTheOther(int leaving, boolean inOrder) {
        twoMembers();
        HazelcastInstance survivor = members.get(1 - leaving);
        Job job = drainQueue(survivor, project.handler(TWO_IMPORTS.formatted("wait()", "wait()")));
        List<String> first = project.awaitEvidence("waiting", 2);

        if (inOrder) {
            members.get(leaving).shutdown();
        } else {
            members.get(leaving).getLifecycleService().terminate();
        }
        project.awaitEvidence("waiting", 3);
        project.signal("go");
        job.join();

        assertThat(results).containsExactlyInAnyOrderElementsOf(numbers(100));
        assertThat(first).noneMatch(Waiting::isRunning);
    }

    private HazelcastInstance twoMembers() {
        List<Integer> ports = Ports.free(2);
        for (int port : ports) {
            Config config = Loopback.member()
                    .setClusterName(temporary.toString())
                    .setProperty("hazelcast.partition.count", "7")
                    .setProperty("hazelcast.jet.job.scan.period", "200");
            members.add(Hazelcast.newHazelcastInstance(Ports.joining(config, port, ports)));
        }
        return members.get(1);
    }

    private IQueue<String> queue(HazelcastInstance member) {
        return member.getQueue(temporary.toString());
    }

    /** Its source takes the items out of a queue, on every member. */
    private Job drainQueue(HazelcastInstance member, PythonServiceConfig config) {
        queue(member).addAll(numbers(100));
        String name = queue(member).getName();
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(SourceBuilder.batch(
                                "queue", context -> context.hazelcastInstance().<String>getQueue(name))
                        .<String>fillBufferFn((queue, buffer) ->
                                Optional.ofNullable(queue.poll()).ifPresentOrElse(buffer::add, buffer::close))
                        .distributed(1)
                        .build())
                .apply(mapUsingPythonBatch(config))
                .setLocalParallelism(1)
                .writeTo(Jobs.into(results));
        return member.getJet()
                .newJob(pipeline, new JobConfig().setProcessingGuarantee(ProcessingGuarantee.EXACTLY_ONCE));
    }
}
