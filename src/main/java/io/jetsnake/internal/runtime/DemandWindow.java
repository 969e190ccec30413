package io.jetsnake.internal.runtime;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Watches a fixed set of worker loops until it can tell their {@link Demand}. */
final class DemandWindow {
    private static final double MIN_SECONDS = 1;
    /** With fewer, one slow call would decide. */
    private static final int MIN_BATCHES_PER_WORKER = 2;

    /** If nothing at all is answered for this long, there is no rate to wait for. */
    private static final double STALL_SECONDS = 2;

    private final List<WorkerLoop> loops;
    private final long opened = System.nanoTime();
    private final long cpuNanosBefore;
    private final long[] items;
    private final long[] nanos;
    private long lastAnswer = opened;
    private long batches;
    private int samples;
    private int behind;
    private long busy;

    DemandWindow(List<WorkerLoop> loops) {
        this.loops = loops;
        this.items = new long[loops.size()];
        this.nanos = new long[loops.size()];
        this.cpuNanosBefore = cpuNanos();
        loops.forEach(loop -> loop.meter.takeWork());
    }

    boolean isOf(List<WorkerLoop> current) {
        return loops.equals(current);
    }

    /** Call it at even intervals. */
    Optional<Demand> sample(boolean isBehind) {
        samples++;
        behind += isBehind ? 1 : 0;
        for (int i = 0; i < loops.size(); i++) {
            WorkRate.Work work = loops.get(i).meter.takeWork();
            items[i] += work.items();
            nanos[i] += work.nanos();
            batches += work.batches();
            lastAnswer = work.batches() > 0 ? System.nanoTime() : lastAnswer;
            busy += loops.get(i).isBusy() ? 1 : 0;
        }
        double seconds = (System.nanoTime() - opened) / 1e9;
        boolean mostlyBehind = 2 * behind > samples;
        boolean stalled = System.nanoTime() - lastAnswer > STALL_SECONDS * 1e9;
        if (seconds < MIN_SECONDS
                || (mostlyBehind && !stalled && batches < (long) MIN_BATCHES_PER_WORKER * loops.size())) {
            return Optional.empty();
        }
        double perWorker = IntStream.range(0, loops.size())
                .filter(i -> nanos[i] > 0)
                .mapToDouble(i -> items[i] * 1e9 / nanos[i])
                .average()
                .orElse(0);
        return Optional.of(new Demand(
                loops.size(),
                seconds,
                LongStream.of(items).sum() / seconds,
                stalled ? 0 : perWorker * loops.size(),
                (double) busy / samples,
                mostlyBehind,
                Math.max(0, cpuNanos() - cpuNanosBefore) / 1e9 / seconds));
    }

    private long cpuNanos() {
        return loops.stream()
                .flatMap(
                        loop -> loop.process().flatMap(process -> process.info().totalCpuDuration()).stream())
                .mapToLong(Duration::toNanos)
                .sum();
    }
}
