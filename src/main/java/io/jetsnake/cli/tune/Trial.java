package io.jetsnake.cli.tune;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.hazelcast.jet.Job;
import com.hazelcast.jet.core.metrics.JobMetrics;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.cli.options.Stages;
import io.jetsnake.client.JobControl;
import io.jetsnake.client.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Measures one setting in a job of its own: a warm-up, repeats at full load, and as many at the rate, if that is not 0. */
record Trial(Session session, List<Object> records, boolean text, Duration window, int repeats, double rate) {
    private static final long POLL_MILLIS = 2;

    private record Repeat(double rate, double p50, double p99, double memoryMiB) {}

    /** Empty if the time ran out first. */
    Optional<Measurement> run(PythonServiceConfig config, Candidate setting, BooleanSupplier outOfTime)
            throws Exception {
        Load load = new Load(records, setting);
        Job job = session.run(load.pipeline(Stages.python(config.setMaxBatchSize(setting.batchSize()), text, false)));

        // A first call may load a model, so the warm-up starts only after it.
        boolean inTime = await(
                        job,
                        outOfTime,
                        () -> load.workers().stream()
                                .allMatch(worker -> worker.received().count() > 0))
                && repeat(job, load, outOfTime).isPresent();
        long started = System.nanoTime();
        Duration cpuBefore = cpuTime();
        List<Repeat> done = inTime ? repeats(job, load, outOfTime) : List.of();
        double cpuShare = (double) cpuTime().minus(cpuBefore).toNanos()
                / (System.nanoTime() - started)
                / Runtime.getRuntime().availableProcessors();
        List<Repeat> timed = done;
        if (rate > 0
                && !done.isEmpty()
                && Spread.of(done.stream().mapToDouble(Repeat::rate)).median() >= rate) {
            load.workers().forEach(worker -> worker.pace(rate / setting.parallelism()));
            timed = await(job, outOfTime, () -> load.workers().stream().allMatch(WorkerLoad::isPaced))
                    ? repeats(job, load, outOfTime)
                    : List.of();
        }
        if (timed.isEmpty()) {
            JobControl.cancel(job);
            return Optional.empty();
        }
        load.stop();
        job.join();
        return Optional.of(summary(setting, done, timed, job.getMetrics(), cpuShare));
    }

    /** None if the time ran out. */
    private List<Repeat> repeats(Job job, Load load, BooleanSupplier outOfTime) throws InterruptedException {
        List<Repeat> done = new ArrayList<>();
        while (done.size() < repeats) {
            if (repeat(job, load, outOfTime).map(done::add).isEmpty()) {
                return List.of();
            }
        }
        return done;
    }

    private static Measurement summary(
            Candidate setting, List<Repeat> done, List<Repeat> timed, JobMetrics metrics, double cpuShare) {
        Spread rate = Spread.of(done.stream().mapToDouble(Repeat::rate));
        double items = (double) JobControl.sum(metrics, "pythonItems");
        double finalMiB = (double) JobControl.sum(metrics, "pythonResidentMemory") / (1 << 20);
        double batches = (double) JobControl.sum(metrics, "pythonBatches");
        double handlerMillis = (double) JobControl.sum(metrics, "pythonHandlerTime");
        return new Measurement(
                setting,
                rate,
                Spread.of(timed.stream().mapToDouble(Repeat::p50)),
                Spread.of(timed.stream().mapToDouble(Repeat::p99)),
                Spread.of(done.stream().mapToDouble(repeat -> repeat.memoryMiB > 0 ? repeat.memoryMiB : finalMiB)),
                items / batches,
                handlerMillis / batches,
                Math.min(1, handlerMillis / 1000 / items * rate.median() / setting.parallelism()),
                Math.min(1, cpuShare));
    }

    /** Each worker's rate is taken from one arrival to another, so a call that straddles the window does not skew it. */
    private Optional<Repeat> repeat(Job job, Load load, BooleanSupplier outOfTime) throws InterruptedException {
        List<WorkerLoad> workers = load.workers();
        List<WorkerLoad.Mark> starts =
                workers.stream().map(WorkerLoad::received).toList();
        workers.forEach(worker -> worker.samples().clear());
        BooleanSupplier over = () -> IntStream.range(0, workers.size())
                .allMatch(i -> workers.get(i).received().time() - starts.get(i).time() >= window.toNanos()
                        && !workers.get(i).samples().isEmpty());
        if (!await(job, outOfTime, over)) {
            return Optional.empty();
        }
        double sum = 0;
        List<WorkerLoad.Sample> samples = new ArrayList<>();
        for (int i = 0; i < workers.size(); i++) {
            WorkerLoad.Mark end = workers.get(i).received();
            sum += (end.count() - starts.get(i).count())
                    * 1e9
                    / (end.time() - starts.get(i).time());
            samples.addAll(workers.get(i).samples());
        }
        samples.sort(Comparator.comparingDouble(WorkerLoad.Sample::millis));

        return Optional.of(new Repeat(sum, percentile(samples, 0.5), percentile(samples, 0.99), residentMiB()));
    }

    private static double percentile(List<WorkerLoad.Sample> sorted, double share) {
        double left =
                share * sorted.stream().mapToLong(WorkerLoad.Sample::items).sum();
        int index = 0;
        for (; left > sorted.get(index).items(); index++) {
            left -= sorted.get(index).items();
        }
        return sorted.get(index).millis();
    }

    private static boolean await(Job job, BooleanSupplier outOfTime, BooleanSupplier condition)
            throws InterruptedException {
        while (!condition.getAsBoolean()) {
            job.getFuture().getNow(null);
            if (outOfTime.getAsBoolean()) {
                return false;
            }
            Thread.sleep(POLL_MILLIS);
        }
        return true;
    }

    /** Of all the stage's processes, now; Jet's metrics lag by seconds. Zero where there is no {@code /proc}. */
    private static double residentMiB() {
        return ProcessHandle.current()
                .descendants()
                .mapToDouble(process -> {
                    try {
                        return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status"), ISO_8859_1).stream()
                                .filter(line -> line.startsWith("VmRSS:"))
                                .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024.0)
                                .sum();
                    } catch (IOException e) {
                        return 0;
                    }
                })
                .sum();
    }

    private static Duration cpuTime() {
        return Stream.concat(
                        Stream.of(ProcessHandle.current()),
                        ProcessHandle.current().descendants())
                .flatMap(process -> process.info().totalCpuDuration().stream())
                .reduce(Duration.ZERO, Duration::plus);
    }
}
