package io.jetsnake.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.function.FunctionEx;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import com.hazelcast.jet.config.ProcessingGuarantee;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.StreamStage;
import io.jetsnake.PythonResult;
import io.jetsnake.RunningStage;
import io.jetsnake.StageVersion;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * A running job with one stage called "score", in the shared member. Its items are "0", "1" and so on, and its handlers
 * answer each with the item, a space and more. So closing it can check that every item came out once, and in order.
 */
public final class LiveStage implements AutoCloseable {
    public final Job job;
    public final RunningStage stage;
    private final List<String> input = new CopyOnWriteArrayList<>();
    private final List<Object> results = Jobs.newList();

    public LiveStage(FunctionEx<StreamStage<String>, ? extends StreamStage<?>> python) {
        Pipeline pipeline = Pipeline.create().setPreserveOrder(true);
        python.apply(pipeline.readFrom(Jobs.from(input)).withoutTimestamps())
                .setName("score")
                .writeTo(Jobs.into(results));
        job = Jobs.member()
                .getJet()
                .newJob(
                        pipeline,
                        new JobConfig()
                                .setProcessingGuarantee(ProcessingGuarantee.EXACTLY_ONCE)
                                .setSnapshotIntervalMillis(200));
        stage = RunningStage.of(Jobs.member(), job, "score");
    }

    /** A handler that answers with the item and this text, and writes down its pid when it is imported and when it is closed. */
    public static String answering(String expression) {
        return """
                import jetsnake, os, time
                print(os.getpid(), file=open('$OUT/pids', 'a'), flush=True)
                class transform_list:
                    def __call__(self, items):
                        return [f'{item} {%s}' for item in items]
                    def close(self):
                        print(os.getpid(), file=open('$OUT/closed', 'a'), flush=True)
                """.formatted(expression);
    }

    /** Adds so many items, and returns their results. */
    public List<Object> send(int count) {
        int first = input.size();
        add(count);
        drain();
        return List.copyOf(results).subList(first, first + count);
    }

    /** What follows the item in the result of one more. */
    public String answer() {
        return text(send(1).get(0)).split(" ", 2)[1];
    }

    public void add(int count) {
        input.addAll(IntStream.range(input.size(), input.size() + count)
                .mapToObj(Integer::toString)
                .toList());
    }

    /** Keeps items coming until the change is done, and returns its outcome. */
    public String underLoad(CompletableFuture<String> change) {
        Waiting.await().until(() -> {
            add(results.size() > input.size() - 200 ? 50 : 0);
            return change.isDone();
        });
        drain();
        return change.join();
    }

    public StageVersion awaitVersion(StageVersion.Role role, Predicate<StageVersion> condition) {
        return Waiting.await()
                .until(
                        () -> stage.versions().stream()
                                .filter(version -> version.role() == role)
                                .filter(condition)
                                .findAny(),
                        Optional::isPresent)
                .orElseThrow();
    }

    public void suspend() {
        job.suspend();
        Waiting.await().until(() -> job.getStatus() == JobStatus.SUSPENDED);
    }

    public List<String> texts() {
        return List.copyOf(results).stream().map(LiveStage::text).toList();
    }

    /** A dead letter stands for itself as its item and "failed". */
    public static String text(Object result) {
        return result instanceof PythonResult<?, ?> tried
                ? (tried.isFailure() ? tried.input() + " failed" : String.valueOf(tried.value()))
                : result.toString();
    }

    @Override
    public void close() {
        drain();
        Jobs.cancel(job);
        assertThat(texts()).map(text -> text.split(" ")[0]).isEqualTo(input);
    }

    private void drain() {
        Waiting.await().until(() -> job.getFuture().getNow(null) == null && results.size() >= input.size());
    }
}
