package io.jetsnake;

import static io.jetsnake.support.Jobs.member;
import static io.jetsnake.support.Jobs.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.core.metrics.Measurement;
import io.jetsnake.support.CapturedLog;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.lang.management.ManagementFactory;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** What a handler can learn and report. */
class ContextTest extends WithProject {
    @Test
    void theContextDescribesTheJobTheMemberAndTheWorker() {
        var config = project.handler("""
                        import jetsnake, socket
                        c = jetsnake.context()
                        assert c.host == socket.gethostname() and open(c.files['copy']).read()
                        print(c.job_name, c.stage_name, c.member, c.user, c.worker_index, c.worker_count, c.parameters,
                              file=open('$OUT/facts', 'a'))
                        """ + Project.ECHO)
                .addFile("copy", project.root() + "/handler.py")
                .setParameter("since", Map.of("it's", LocalDate.of(2020, 1, 2)));
        Jobs.start(
                        member(),
                        List.of("a"),
                        Jobs.workers(config, 2),
                        Jobs.newList(),
                        new JobConfig().setName("described"))
                .join();
        String facts = "described mapUsingPythonBatch 127.0.0.1:"
                + member().getCluster().getLocalMember().getAddress().getPort() + " " + System.getProperty("user.name")
                + " %d 2 {'since': {\"it's\": datetime.date(2020, 1, 2)}}";
        assertThat(project.evidence("facts")).containsExactlyInAnyOrder(facts.formatted(0), facts.formatted(1));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> config.setParameter("odd", new Object()))
                .withMessageContaining("odd");
    }

    @Test
    void onlyMapsThatTheConfigNamesCanBeReadAndKeysMustSuitThem() {
        member().getMap("features").put(1, "one");
        member().getMap("private").put(1, "secret");
        String lookup = "str(__import__('jetsnake').context().lookup(item, %s))";
        assertThat(Jobs.run(
                        project.each(lookup.formatted("[1, 2, 1]")).addLookupMap("features", Integer.class),
                        "features"))
                .containsExactly("['one', None, 'one']");
        member().getMap("binary").put(new byte[] {'k'}, "found");
        assertThat(Jobs.run(project.each(lookup.formatted("[b'k']")).addLookupMap("binary", byte[].class), "binary"))
                .containsExactly("['found']");
        assertThat(Jobs.failure(
                        project.each(lookup.formatted("[1]")).addLookupMap("features", Integer.class), "private"))
                .contains("CallbackError", "'private' is not one that the config names");
        assertThat(Jobs.failure(
                        project.each(lookup.formatted("[1, 'x']")).addLookupMap("features", Integer.class), "features"))
                .contains("the key at index 1", "expected Integer");
        assertThat(Jobs.failure(project.each(lookup.formatted("[1]")), "features"))
                .contains("addLookupMap");
    }

    @Test
    void metricsCountTheWorkAndTheHandlersOwnSurviveARestart() {
        var config = project.handler("""
                import jetsnake, os, time
                def transform_list(items):
                    if '50' in items and not os.path.exists('crashed'):
                        open('crashed', 'w').close()
                        os.abort()
                    time.sleep(0.005)
                    jetsnake.context().counter('seen').increment(len(items))
                    jetsnake.context().gauge('last').set(int(items[-1]))
                    return [item if item != '7' else ValueError() for item in items]
                """);
        config.setMaxRetries(1).setMaxBatchSize(1);
        Job job = Jobs.start(
                member(),
                numbers(100),
                stage -> stage.apply(PythonTransforms.tryMapUsingPythonBatch(config, String.class))
                        .setLocalParallelism(1),
                Jobs.newList(),
                new JobConfig().setStoreMetricsAfterJobCompletion(true));
        job.join();
        Map.of(
                        "pythonItems",
                        100,
                        "pythonBatches",
                        100,
                        "pythonRestarts",
                        1,
                        "pythonFailures",
                        1,
                        "seen",
                        100,
                        "last",
                        99)
                .forEach((name, value) -> assertThat(metric(job, name)).as(name).isEqualTo((long) value));
        assertThat(metric(job, "pythonHandlerTime")).isGreaterThanOrEqualTo(500);
        assertThat(metric(job, "pythonResidentMemory")).isGreaterThan(1_000_000);
        assertThat(job.getMetrics().get("pythonWaitTime")).hasSize(1);
    }

    @Test
    void metricsOfARunningJobAreInJmx() throws Exception {
        Job job = Jobs.startEndless(
                project.each("str(__import__('jetsnake').context().gauge('modelVersion').set(42))"), Jobs.newList());
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        Waiting.await().untilAsserted(() -> {
            List<Object> values = new ArrayList<>();
            for (ObjectName bean : server.queryNames(new ObjectName("com.hazelcast.jet:*"), null)) {
                if (bean.toString().contains(job.getIdString())) {
                    server.getAttributes(bean, new String[] {"modelVersion", "pythonItems"}).asList().stream()
                            .map(javax.management.Attribute::getValue)
                            .filter(Objects::nonNull)
                            .forEach(values::add);
                }
            }
            assertThat(values).containsExactlyInAnyOrder(42L, 1L);
        });
        Jobs.cancel(job);
    }

    @Test
    void loggingRecordsKeepTheirLevelAndRawOutputStaysFine() {
        var config = project.handler("""
                import logging
                log = logging.getLogger('model')
                log.setLevel('DEBUG')
                print('raw, without a line end', end='')
                log.debug('a detail'); log.info('loaded'); log.warning('two\\nlines'); log.critical('on fire')
                """ + Project.ECHO);
        try (CapturedLog log = new CapturedLog("com.hazelcast.jet.python")) {
            Jobs.run(config, "a");
            assertThat(log.lines())
                    .map(line -> line.replaceFirst("(?s) .* worker 0]", ""))
                    .containsExactly(
                            "FINE raw, without a line end",
                            "FINE model: a detail",
                            "INFO model: loaded",
                            "WARNING model: two\nlines",
                            "SEVERE model: on fire");
        }
    }

    private static long metric(Job job, String name) {
        return job.getMetrics().get(name).stream().mapToLong(Measurement::value).sum();
    }

    @Test
    void aLookUpInAMissingMapOrWithTheWrongKeyTypeWarns() {
        Jobs.member().getMap("by int").put(7, "seven");
        var config = project.each("repr(__import__('jetsnake').context().lookup(item, [7]))")
                .addLookupMap("by int", Long.class)
                .addLookupMap("misspelt", Long.class);
        try (CapturedLog log = new CapturedLog("io.jetsnake")) {
            assertThat(Jobs.run(config, "by int", "misspelt")).containsExactly("[None]", "[None]");
            assertThat(log.await("'by int'")).startsWith("WARNING").contains("java.lang.Long", "java.lang.Integer");
            assertThat(log.await("'misspelt'")).startsWith("WARNING").contains("is empty or did not exist");
        }
    }
}
