package io.jetsnake.cli.output;

import com.hazelcast.collection.IList;
import com.hazelcast.core.HazelcastInstance;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.client.Session;
import io.jetsnake.client.member.ProfileCollector;
import java.io.PrintStream;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Where the handler spent its time, over all workers. */
public final class Profile {
    private static final int ROWS = 15;

    private final IList<List<?>> rows;

    /** The seconds in the function itself, and in it with all that it called. */
    public record Line(String function, long calls, double ownSeconds, double totalSeconds) {
        private Line plus(Line other) {
            return new Line(
                    function, calls + other.calls, ownSeconds + other.ownSeconds, totalSeconds + other.totalSeconds);
        }
    }

    /** Changes the config so that its job is profiled. */
    public Profile(Session session, PythonServiceConfig config) throws Exception {
        this.rows = session.temporary(HazelcastInstance::getList);
        config.setEnv("JETSNAKE_PROFILE", "plugin").setPlugin(new ProfileCollector(rows.getName()));
    }

    /** The costliest functions, once the job has ended. */
    public List<Line> lines() {
        return costliest(rows);
    }

    /** From the rows of several workers. */
    public static List<Line> costliest(Iterable<List<?>> rows) {
        Map<String, Line> merged = new HashMap<>();
        for (List<?> row : rows) {
            Line line = new Line((String) row.get(0), (Long) row.get(1), (Double) row.get(2), (Double) row.get(3));
            merged.merge(line.function, line, Line::plus);
        }
        return merged.values().stream()
                .sorted(Comparator.comparing(Line::ownSeconds).reversed())
                .limit(ROWS)
                .toList();
    }

    public static Table table(List<Line> lines) {
        Table table = new Table("Own s", "Total s", "Calls", "Function");
        for (Line line : lines) {
            table.add(seconds(line.ownSeconds), seconds(line.totalSeconds), line.calls, line.function);
        }
        return table;
    }

    public void print(PrintStream out) {
        out.print(table(lines()));
    }

    public static String seconds(double value) {
        return String.format(Locale.ROOT, "%.3f", value);
    }
}
