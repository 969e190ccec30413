package io.jetsnake.internal.environment;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives each worker of one stage the GPUs that the member's workers use least, and takes them back. */
public final class GpuDealer {
    private final Map<String, Integer> users;
    private final Map<Integer, List<String>> dealt = new HashMap<>();

    /** @param users how many workers each GPU has. All stages of the member share this map, and lock it. */
    public GpuDealer(Map<String, Integer> users) {
        this.users = users;
    }

    /** The same each time, until the worker's are released. */
    List<String> dealTo(int worker, int count, List<String> gpus) {
        synchronized (users) {
            return dealt.computeIfAbsent(worker, unused -> {
                List<String> chosen = gpus.stream()
                        .sorted(Comparator.comparing(gpu -> users.getOrDefault(gpu, 0)))
                        .limit(count)
                        .toList();
                chosen.forEach(gpu -> users.merge(gpu, 1, Integer::sum));
                return chosen;
            });
        }
    }

    public void release(int worker) {
        synchronized (users) {
            dealt.getOrDefault(worker, List.of())
                    .forEach(gpu -> users.compute(gpu, (unused, count) -> count == 1 ? null : count - 1));
            dealt.remove(worker);
        }
    }

    public void releaseAll() {
        synchronized (users) {
            List.copyOf(dealt.keySet()).forEach(this::release);
        }
    }
}
