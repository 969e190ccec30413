package io.jetsnake.internal.environment;

import io.jetsnake.internal.PermanentFailure;
import io.jetsnake.internal.process.Child;
import io.jetsnake.internal.process.Command;
import io.jetsnake.internal.process.OutputLog;
import io.jetsnake.internal.spec.Setting;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * The GPUs that a stage may use, by the names that {@code CUDA_VISIBLE_DEVICES} takes.
 *
 * @param inPciOrder whether we have numbered them. CUDA's own default puts the fastest first.
 */
record Gpus(List<String> names, boolean inPciOrder) {
    private static final String VISIBLE = "CUDA_VISIBLE_DEVICES";

    /** As indexes wherever that is possible, since some libraries fail on UUIDs. Throws if they are too few. */
    static Gpus find(Setup setup, Map<String, String> variables) {
        String visible = setup.plan().variables().get(VISIBLE);
        Gpus found = visible == null
                ? new Gpus(
                        IntStream.range(0, uuids(setup, variables).size())
                                .mapToObj(Integer::toString)
                                .toList(),
                        true)
                : among(
                        Arrays.stream(visible.split(","))
                                .map(String::strip)
                                .takeWhile(id -> !id.isEmpty() && !id.equals("-1"))
                                .toList(),
                        () -> uuids(setup, variables));
        int wanted = setup.plan().settings().get(Setting.GPUS_PER_WORKER);
        if (found.names.size() < wanted) {
            throw new PermanentFailure("each worker is to get " + wanted + " GPUs, but "
                    + (visible == null ? "nvidia-smi" : VISIBLE) + " shows " + found.names.size() + " on this member");
        }
        return found;
    }

    Map<String, String> variablesFor(List<String> dealt) {
        String list = String.join(",", dealt);
        return inPciOrder ? Map.of(VISIBLE, list, "CUDA_DEVICE_ORDER", "PCI_BUS_ID") : Map.of(VISIBLE, list);
    }

    /** An operator's indexes stay as they are: in another order, they would name other devices. */
    private static Gpus among(List<String> visible, Supplier<List<String>> driver) {
        List<String> uuids = visible.stream().allMatch(id -> id.startsWith("GPU-")) ? driver.get() : List.of();
        List<String> indexes = visible.stream()
                .flatMap(id -> IntStream.range(0, uuids.size())
                        .filter(i -> uuids.get(i).startsWith(id))
                        .limit(1)
                        .mapToObj(Integer::toString))
                .toList();
        return indexes.size() == visible.size() ? new Gpus(indexes, true) : new Gpus(visible, false);
    }

    /** nvidia-smi lists them in PCI order. */
    private static List<String> uuids(Setup setup, Map<String, String> variables) {
        List<String> lines = new CopyOnWriteArrayList<>();
        List<String> query = List.of("nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader");
        Child child = setup.supervisor()
                .spawn(new Command(query, setup.directory().project(), variables), new OutputLog(lines::add));
        return setup.deadline().await(child.exit(), "nvidia-smi").isSuccess()
                ? lines.stream()
                        .map(String::strip)
                        .filter(line -> line.startsWith("GPU-"))
                        .toList()
                : List.of();
    }
}
