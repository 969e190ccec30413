package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Shell;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ForkTest extends WithProject {
    private static final String PYTHON = Shell.TOOLS.resolve("bin/python").toString();
    private static final String NOTES = """
            import atexit, os, random, tempfile, time, jetsnake
            def note(name, text=''): print(text or os.getpid(), file=open('$OUT/' + name, 'a'), flush=True)
            note('imports')
            """;

    @Test
    void workersShareOneImportAndHaveTheirOwnIdentityRandomNumbersAndExitHooks() {
        PythonServiceConfig config = project.handler(NOTES + """
                import numpy
                context, scratch = jetsnake.context(), tempfile.TemporaryDirectory()
                own, modern = random.Random(), numpy.random.default_rng()
                atexit.register(note, 'import exits')
                os.environ['PATH'] += ':/added'
                @jetsnake.after_fork
                def begin():
                    assert os.environ['PATH'].endswith(':/added')
                    atexit.register(note, 'worker exits')
                    for value in random.random(), numpy.random.random(), own.random(), modern.random():
                        note('numbers', value)
                def transform_list(items):
                    return [str(context.worker_index) for _ in items]
                """);
        config.setPythonExecutable(PYTHON).setForkAfterImport(true);
        assertThat(Jobs.run(Jobs.member(), Jobs.numbers(300), Jobs.workers(config, 3)))
                .hasSize(300)
                .containsOnly("0", "1", "2");
        assertThat(project.evidence("import exits")).hasSize(1).isEqualTo(project.evidence("imports"));
        assertThat(project.evidence("worker exits")).hasSize(3).doesNotHaveDuplicates();
        assertThat(project.evidence("numbers")).hasSize(12).doesNotHaveDuplicates();
        assertThat(project.evidence("worker exits")).noneMatch(Waiting::isRunning);
    }

    @Test
    void theHookAlsoRunsWithoutForkingAndItsFailureIsExplained() {
        String source =
                "import jetsnake\n@jetsnake.after_fork\ndef connect(): raise OSError('no database')\n" + Project.ECHO;
        for (boolean fork : List.of(false, true)) {
            assertThat(Jobs.failure(project.handler(source).setForkAfterImport(fork), "a"))
                    .contains("an after_fork hook failed", "OSError: no database");
        }
    }

    @Test
    void aLostOrRecycledWorkerIsReplacedWithoutAnImportUnlessTheForkServerIsGoneToo() {
        PythonServiceConfig config = project.handler(NOTES + """
                template, scratch = os.getpid(), tempfile.TemporaryDirectory()
                def transform_list(items):
                    [item] = items
                    if not os.path.exists(item):
                        open(item, 'w').close()
                        if item == 'both':
                            os.kill(template, 9)
                            while os.path.exists('/proc/%d' % template): time.sleep(0.01)
                        if item == 'grow': globals()['ballast'] = b'x' * 200_000_000
                        else: os.kill(os.getpid(), 9)
                    return ['%s %s' % (len(open('$OUT/imports').readlines()), os.path.isdir(scratch.name))]
                """);
        config.setForkAfterImport(true).setMaxBatchSize(1).setMaxRetries(2).setWorkerMemoryLimit(150_000_000);
        config.setEnv("TMPDIR", project.out().toString());
        assertThat(Jobs.run(config, "crash", "grow", "again", "both"))
                .containsExactly("1 True", "1 True", "1 True", "2 True");
    }

    @Test
    void aForkedWorkersCrashIsExplainedWithItsOwnStackAndOutput() {
        PythonServiceConfig config = project.each("print('last words') or __import__('ctypes').string_at(0)");
        assertThat(Jobs.failure(config.setForkAfterImport(true), "a")).contains("SIGSEGV", "handler.py", "last words");
    }

    @Test
    void aFailedImportFailsTheJob() {
        assertThat(Jobs.failure(project.handler("import absent").setForkAfterImport(true), "a"))
                .contains("importing 'handler' failed", "No module named 'absent'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"hang()", "def transform_list(items): hang()"})
    void aCancelEndsTheForkServerAndItsWorkers(String rest) {
        PythonServiceConfig config = project.handler(NOTES + "def hang(): note('stuck'); time.sleep(3600)\n" + rest);
        Job job = Jobs.start(
                Jobs.member(),
                List.of("a"),
                Jobs.workers(config.setForkAfterImport(true), 2),
                Jobs.newList(),
                new JobConfig());
        project.awaitEvidence("stuck", 1);
        Jobs.cancel(job);
        assertThat(project.evidence("imports")).hasSize(1).noneMatch(Waiting::isRunning);
        assertThat(project.evidence("stuck")).noneMatch(Waiting::isRunning);
    }
}
