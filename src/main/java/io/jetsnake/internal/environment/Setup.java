package io.jetsnake.internal.environment;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.process.Command;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.process.Supervisor;
import io.jetsnake.internal.spec.StageSettings;
import java.util.List;
import java.util.Map;

/** What the steps of one set-up attempt have in common. */
record Setup(
        Deployment.Plan plan,
        RunDirectory directory,
        Supervisor supervisor,
        Interpreter interpreter,
        Deadline deadline) {

    StageSettings settings() {
        return plan.settings();
    }

    Logs logs() {
        return plan.logs();
    }

    /** Runs a program in the project directory, and throws unless it succeeds. */
    void run(String name, List<String> arguments, Map<String, String> variables) {
        supervisor.run(name, new Command(arguments, directory.project(), variables), logs(), deadline);
    }
}
