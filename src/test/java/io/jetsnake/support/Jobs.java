package io.jetsnake.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.Traversers;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sink;
import com.hazelcast.jet.pipeline.SinkBuilder;
import com.hazelcast.jet.pipeline.SourceBuilder;
import com.hazelcast.jet.pipeline.StreamSource;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.PythonResult;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import io.jetsnake.client.Loopback;
import io.jetsnake.internal.Directories;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Runs jobs on members in this JVM. */
public final class Jobs {
    private static final Map<String, List<Object>> COLLECTED = new ConcurrentHashMap<>();

    private Jobs() {}

    /** Shared by the tests, and shut down with the JVM. */
    public static HazelcastInstance member() {
        return Shared.MEMBER;
    }

    /** A member of the test's own, with properties as names and values in turn. */
    public static HazelcastInstance newMember(boolean uploadEnabled, String... properties) {
        Config config = Loopback.member();
        config.getJetConfig().setResourceUploadEnabled(uploadEnabled);
        for (int i = 0; i < properties.length; i += 2) {
            config.setProperty(properties[i], properties[i + 1]);
        }
        return Hazelcast.newHazelcastInstance(config);
    }

    public static List<String> numbers(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toList();
    }

    /** A sink that adds to the list, which must be safe for that. */
    @SuppressWarnings("unchecked")
    public static <T> Sink<T> into(List<T> list) {
        String id = UUID.randomUUID().toString();
        COLLECTED.put(id, (List<Object>) list);
        return SinkBuilder.sinkBuilder("collect", context -> COLLECTED.get(id))
                .<T>receiveFn(List::add)
                .build();
    }

    /** A source of what is added to the list, which must be safe for that. It saves its position. */
    @SuppressWarnings("unchecked")
    public static <T> StreamSource<T> from(List<T> list) {
        String id = UUID.randomUUID().toString();
        COLLECTED.put(id, (List<Object>) list);
        return SourceBuilder.stream("list", context -> new int[1])
                .<T>fillBufferFn((next, buffer) -> {
                    if (next[0] < COLLECTED.get(id).size()) {
                        buffer.add((T) COLLECTED.get(id).get(next[0]++));
                    }
                })
                .createSnapshotFn(next -> next[0])
                .restoreSnapshotFn((next, saved) -> next[0] = saved.get(0))
                .build();
    }

    public static <T> List<T> newList() {
        return Collections.synchronizedList(new ArrayList<>());
    }

    /** Through one worker. */
    public static List<String> run(PythonServiceConfig config, String... items) {
        return run(config, List.of(items));
    }

    public static List<String> run(PythonServiceConfig config, List<String> items) {
        return run(member(), items, oneWorker(config));
    }

    public static <T, R> List<R> run(
            HazelcastInstance member, List<T> items, Function<BatchStage<T>, BatchStage<R>> stages) {
        List<R> results = newList();
        start(member, items, stages, results, new JobConfig()).join();
        List<R> copy = new ArrayList<>(results);
        results.clear();
        return copy;
    }

    public static List<PythonResult<String, String>> tryMap(PythonServiceConfig config, List<String> items) {
        return run(
                member(),
                items,
                stage -> stage.apply(PythonTransforms.tryMapUsingPythonBatch(config, String.class))
                        .setLocalParallelism(1));
    }

    public static <R> List<R> flatMap(PythonServiceConfig config, Class<R> type, List<String> items) {
        return run(
                member(),
                items,
                stage -> stage.apply(PythonTransforms.<String, R>flatMapUsingPythonBatch(config, type))
                        .setLocalParallelism(1));
    }

    public static Job start(PythonServiceConfig config, String... items) {
        return start(member(), List.of(items), oneWorker(config), newList(), new JobConfig());
    }

    public static <T, R> Job start(
            HazelcastInstance member,
            List<T> items,
            Function<BatchStage<T>, BatchStage<R>> stages,
            List<R> results,
            JobConfig jobConfig) {
        Pipeline pipeline = Pipeline.create();
        // Handed over outside the pipeline, because Hazelcast's serialization would change odd strings.
        String id = UUID.randomUUID().toString();
        COLLECTED.put(id, new ArrayList<>(items));
        @SuppressWarnings("unchecked")
        BatchStage<T> input = pipeline.readFrom(TestSources.items(id))
                .flatMap(key -> Traversers.traverseIterable((List<T>) COLLECTED.remove(key)))
                .setLocalParallelism(1);
        stages.apply(input).writeTo(into(results));
        return member.getJet().newJob(pipeline, jobConfig);
    }

    /** A stream through one worker that has one item and then stays idle. */
    public static Job startEndless(PythonServiceConfig config, List<String> results) {
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(TestSources.itemStream(100))
                .withoutTimestamps()
                .filter(event -> event.sequence() == 0)
                .map(event -> "first")
                .apply(PythonTransforms.mapUsingPython(config))
                .setLocalParallelism(1)
                .writeTo(into(results));
        return member().getJet().newJob(pipeline);
    }

    public static Function<BatchStage<String>, BatchStage<String>> oneWorker(PythonServiceConfig config) {
        return workers(config, 1);
    }

    public static Function<BatchStage<String>, BatchStage<String>> workers(PythonServiceConfig config, int count) {
        return stage ->
                stage.apply(PythonTransforms.mapUsingPythonBatch(config)).setLocalParallelism(count);
    }

    /** The message that the submitter gets. */
    public static String failure(PythonServiceConfig config, String... items) {
        return failure(start(config, items));
    }

    public static String failure(Job job) {
        Throwable error = catchThrowable(job::join);
        assertThat(error).as("the job's failure").isInstanceOf(CompletionException.class);
        return error.getMessage();
    }

    /** Returns once the job has ended on every member. */
    public static void cancel(Job job) {
        // Jet refuses a cancel while a restart is under way.
        Waiting.await().ignoreException(IllegalStateException.class).untilAsserted(job::cancel);
        assertThat(catchThrowable(job::join)).isInstanceOf(CancellationException.class);
    }

    private static final class Shared {
        static final HazelcastInstance MEMBER =
                newMember(true, "jetsnake.local.dirs", freshDirectory(), "jetsnake.python", interpreter());

        /** Behind the one on PATH, which may be a version manager's script that would slow each job's start. */
        private static String interpreter() {
            try {
                return Shell.run("python3", "-c", "import sys; print(end=sys.executable)")
                        .output();
            } catch (IOException | InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }

        /** With a cache from an earlier run, the tests of installing would install nothing. */
        private static String freshDirectory() {
            try {
                Path directory = Path.of("target/jetsnake" + System.getProperty("fork", ""));
                Directories.delete(directory);
                return directory.toString();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
