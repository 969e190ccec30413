package io.jetsnake;

import static io.jetsnake.support.Jobs.member;
import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.core.DistributedObject;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.core.ProcessorMetaSupplier;
import io.jetsnake.support.CapturedLog;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The plugin's life on one member. {@code PluginIT} has it on several. */
class PluginTest extends WithProject {
    private static final String ASK = "str(__import__('jetsnake').context().ask(item))";
    private static final List<String> EVENTS = Jobs.newList();

    /** Answers with the number of messages so far, throws on "throw", and hangs where it is told to. */
    private static final class Recorder implements PythonPlugin {
        private static final long serialVersionUID = 1L;

        private final String trouble;
        private int messages;

        Recorder(String trouble) {
            this.trouble = trouble;
        }

        @Override
        public Map<String, String> init(ProcessorMetaSupplier.Context context) throws InterruptedException {
            note("init");
            return Map.of();
        }

        @Override
        public Object receive(Object message) throws InterruptedException {
            note(message.toString());
            return ++messages;
        }

        @Override
        public void shutdown() {
            EVENTS.add("shutdown");
        }

        private void note(String event) throws InterruptedException {
            EVENTS.add(event);
            if (trouble.equals("throw in " + event)) {
                throw new IllegalStateException("no such model");
            }
            if (trouble.equals("hang in " + event)) {
                Thread.sleep(Long.MAX_VALUE);
            }
            if (trouble.equals("interrupt in " + event)) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @BeforeEach
    void forgetEvents() {
        EVENTS.clear();
    }

    @Test
    void twoStagesShareOneInstanceThatLeavesNoQueueBehind() {
        var python = Jobs.oneWorker(project.each(ASK).setPlugin(new Recorder("")));
        assertThat(Jobs.run(member(), List.of("a"), python.andThen(python))).containsExactly("2");
        assertThat(EVENTS).containsExactly("init", "a", "1", "shutdown");
        assertThat(member().getDistributedObjects())
                .noneMatch(object -> object.getName().startsWith("jetsnake"));
    }

    @Test
    void aRestartGetsAFreshInstance() {
        List<String> results = Jobs.newList();
        Job job = Jobs.startEndless(project.each(ASK).setPlugin(new Recorder("")), results);
        Waiting.await().until(() -> results.size() == 1);
        job.restart();
        Waiting.await().until(() -> results.size() == 2);
        Jobs.cancel(job);
        assertThat(results).containsExactly("1", "1");
        assertThat(EVENTS).containsExactly("init", "first", "shutdown", "init", "first", "shutdown");
    }

    @Test
    void anExceptionIsRaisedInTheAskingHandlerOrLoggedIfNobodyWaits() {
        assertThat(Jobs.failure(project.each(ASK).setPlugin(new Recorder("throw in a")), "a"))
                .contains("CallbackError: the plugin threw java.lang.IllegalStateException: no such model");
        try (CapturedLog log = new CapturedLog("io.jetsnake")) {
            assertThat(Jobs.run(project.each(ASK.replace("ask", "send")).setPlugin(new Recorder("throw in a")), "a"))
                    .containsExactly("None");
            assertThat(log.await("no such model")).startsWith("WARNING");
        }
    }

    @Test
    void aPluginThatLeavesItsThreadInterruptedGoesOnAnswering() {
        assertThat(Jobs.run(project.each(ASK).setPlugin(new Recorder("interrupt in a")), "a", "b"))
                .containsExactly("1", "2");
    }

    @Test
    void queuesThatFailOrLoseWhatTheyHoldNeitherEndThePluginNorRepeatAMessage() {
        var config = project.each("__import__('time').sleep(0.005) or " + ASK).setPlugin(new Recorder(""));
        List<String> results = Jobs.newList();
        Job job = Jobs.start(member(), Jobs.numbers(300), Jobs.oneWorker(config), results, new JobConfig());

        for (int round = 1; round <= 4; round++) {
            int heard = 20 * round;
            Waiting.await().until(() -> EVENTS.size() > heard);
            for (DistributedObject object : member().getDistributedObjects()) {
                if (object.getName().startsWith("jetsnake.plugin." + job.getId()) && round == 1) {
                    member().getQueue(object.getName()).add("not ours");
                } else if (object.getName().startsWith("jetsnake.plugin." + job.getId())) {
                    object.destroy();
                }
            }
        }
        job.join();

        assertThat(results).isEqualTo(Jobs.numbers(301).subList(1, 301));
        assertThat(EVENTS.subList(1, EVENTS.size() - 1)).isEqualTo(Jobs.numbers(300));
    }

    @Test
    void aFailingInitFailsTheJobBeforeAnyWorkerStarts() {
        var config =
                project.handler("open('$OUT/started', 'w')\n" + Project.ECHO).setPlugin(new Recorder("throw in init"));
        assertThat(Jobs.failure(config, "a")).contains("the plugin could not start", "no such model");
        assertThat(project.out()).isEmptyDirectory();
        assertThat(EVENTS).containsExactly("init", "shutdown");
    }

    @ParameterizedTest
    @ValueSource(strings = {"init", "a"})
    void aHungPluginCanBeCancelled(String event) {
        Job job = Jobs.start(project.each(ASK).setPlugin(new Recorder("hang in " + event)), "a");
        Waiting.await().until(() -> EVENTS.contains(event));
        Jobs.cancel(job);
        assertThat(EVENTS).endsWith(event, "shutdown");
    }
}
