package io.jetsnake.internal.versions;

import io.jetsnake.internal.runtime.Figures;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** What one version has done on this member, over all its sets of workers. Any thread may use it. */
final class Account {
    private static final int KEPT_DIFFERENCES = 5;

    final String name;
    final boolean isShadow;
    final Figures figures = new Figures();
    private final List<List<String>> differences = new CopyOnWriteArrayList<>();

    Account(String name, boolean isShadow) {
        this.name = name;
        this.isShadow = isShadow;
    }

    /** The input, the job's result and the shadow's, as text. Only the first few are made. */
    void addDifference(Supplier<List<String>> difference) {
        if (differences.size() < KEPT_DIFFERENCES) {
            differences.add(difference.get());
        }
    }

    /** As {@link Standing#add} reads it. */
    List<Object> report() {
        return List.of(figures.values(), figures.callTimes(), List.copyOf(differences));
    }
}
