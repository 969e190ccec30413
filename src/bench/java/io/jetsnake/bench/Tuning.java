package io.jetsnake.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.jetsnake.client.records.Json;
import io.jetsnake.support.Shell;
import java.util.List;

/** How the setting that {@code jetsnake tune} recommends fares in a separate, exhaustive sweep. */
final class Tuning {
    private Tuning() {}

    static void run() throws Exception {
        System.out.println("\nThe recommended setting's throughput, as a share of the best in an exhaustive sweep");
        for (String handler : List.of("cpu_bound", "sleeping", "costly_call")) {
            JsonNode advice = tune(handler, "--budget=45s");
            double best = 0;
            double recommended = 0;
            double defaults = 0;
            for (JsonNode row : tune(handler, "--budget=140s", "--exhaustive", "--batch-size=16,64,256,1024,none")
                    .get("measurements")) {
                double rate = row.at("/itemsPerSecond/median").asDouble();
                best = Math.max(best, rate);
                defaults = row.get("setting").equals(advice.get("baseline")) ? rate : defaults;
                recommended = row.get("setting").equals(advice.get("recommended")) ? rate : recommended;
            }
            Rounds.printFigure(
                    handler + ", " + advice.get("recommended") + ", "
                            + advice.get("bottleneck").asText(),
                    recommended / best);
            Rounds.printFigure(handler + ", over the defaults", recommended / defaults);
        }
    }

    private static JsonNode tune(String handler, String... flags) throws Exception {
        String command =
                "bin/jetsnake tune src/bench/python/tuning.py --input python-handlers/flowers.txt --json --handler :";
        JsonNode report = Json.MAPPER.readTree(Shell.run((command + handler + " " + String.join(" ", flags)).split(" "))
                .output());
        if (flags.length > 1 && report.get("ranOutOfTime").asBoolean()) {
            throw new AssertionError("The sweep of " + handler + " is incomplete");
        }
        return report;
    }
}
