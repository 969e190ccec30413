package io.jetsnake.bench;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.pipeline.BatchStage;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Waiting;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The steady state of a stage behind a source that never runs dry. */
class Throughput extends Harness {
    /** Of measuring, after half as much warm-up from the first result on. */
    static final double SECONDS = Double.parseDouble(System.getProperty("seconds", "2"));

    private static final int SAMPLES = 50;

    private final Object[] inputs;
    private final Object[] expected;

    /** The inputs repeat. Their number is a power of two, so that the harness picks one without a division. */
    Throughput(List<?> inputs, List<?> expected) {
        super(Long.MAX_VALUE);
        this.inputs = inputs.toArray();
        this.expected = expected.toArray();
    }

    /** Results come in bursts, so the rate is the slope of a line through many samples of their count. */
    <T> Rate measure(HazelcastInstance member, Function<BatchStage<T>, BatchStage<?>> stage) throws Exception {
        Job job = start(member, stage);
        Waiting.await().until(() -> received() > 0 || job.getFuture().isDone());
        Thread.sleep((long) (SECONDS * 500));
        double busy = Machine.busySeconds();
        long started = System.nanoTime();
        double[] times = new double[SAMPLES];
        double[] counts = new double[SAMPLES];
        for (int i = 0; i < SAMPLES; i++) {
            Thread.sleep((long) (SECONDS * 1000 / SAMPLES));
            times[i] = (System.nanoTime() - started) / 1e9;
            counts[i] = received();
        }
        double cores = (Machine.busySeconds() - busy) / times[SAMPLES - 1];
        job.getFuture().getNow(null);
        Jobs.cancel(job);
        double rate = covariance(times, counts) / covariance(times, times);
        return new Rate(rate, cores / rate * 1e6, "");
    }

    @Override
    Object input(long index) {
        return inputs[(int) index & (inputs.length - 1)];
    }

    @Override
    void receive(long index, Object result) {
        Object wanted = expected[(int) index & (inputs.length - 1)];
        if (!(wanted instanceof float[] vector)) {
            check(wanted, result);
        } else if (!Arrays.equals(vector, (float[]) result)) {
            check(vector.length, ((float[]) result).length);
            for (int i = 0; i < vector.length; i++) { // A model's last digits depend on the batch.
                check(true, Math.abs(vector[i] - ((float[]) result)[i]) < 1e-4);
            }
        }
    }

    private static double covariance(double[] xs, double[] ys) {
        double meanX = Arrays.stream(xs).average().orElseThrow();
        double meanY = Arrays.stream(ys).average().orElseThrow();
        return IntStream.range(0, xs.length)
                .mapToDouble(i -> (xs[i] - meanX) * (ys[i] - meanY))
                .sum();
    }
}
