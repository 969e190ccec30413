package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.pipeline.BatchStage;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.PythonTransforms;
import io.jetsnake.internal.Directories;
import io.jetsnake.internal.project.ProjectFiles;
import io.jetsnake.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The example project's start on a member that has run it before, against importing its handler and no more. */
final class WarmStart {
    private static final String BARE = "python -c 'import handler'";
    private static final String JETSNAKE = "Jetsnake";
    private static final String OFFICIAL = "official module";
    private static final String MODULE = "python-handlers.classifier";
    private static final String FLOWER = "5.1,3.5,1.4,0.2";

    private WarmStart() {}

    static void run(HazelcastInstance member) throws Exception {
        Path work = Path.of("target/benchmark/example").toAbsolutePath();
        Directories.delete(work);
        // The official module would upload the whole repository, so each contender gets a copy of the example alone.
        Path project = copyOfExample(work.resolve("project"));
        Path bare = copyOfExample(work.resolve("bare"));
        Shell.run(
                        "bash",
                        "-ec",
                        "cd \"$0\"; python3 -m venv env; . env/bin/activate; pip install -r requirements.txt; "
                                + "python python-handlers/train.py",
                        bare.toString())
                .output();

        Rounds<String, Double> rounds = Rounds.of(List.of(BARE, JETSNAKE, OFFICIAL), contender -> {
            if (contender.equals(BARE)) {
                long started = System.nanoTime();
                Shell.run(
                                "sh",
                                "-c",
                                "cd \"$0\" && exec env/bin/python -c \"__import__('" + MODULE + "')\"",
                                bare.toString())
                        .output();
                return (System.nanoTime() - started) / 1e9;
            }
            Start trial = new Start(FLOWER, FLOWER + " setosa");
            trial.run(
                    member,
                    (BatchStage<String> stage) -> stage.apply(
                                    contender.equals(JETSNAKE)
                                            ? PythonTransforms.mapUsingPythonBatch(new PythonServiceConfig()
                                                    .setBaseDir(project.toString())
                                                    .setHandlerModule(MODULE))
                                            : com.hazelcast.jet.python.PythonTransforms.mapUsingPythonBatch(
                                                    new com.hazelcast.jet.python.PythonServiceConfig()
                                                            .setBaseDir(project.toString())
                                                            .setHandlerModule(MODULE)))
                            .setLocalParallelism(1));
            return trial.seconds();
        });
        rounds.print("The example project, submission to first result on a warm member, s", seconds -> seconds);
        Rounds.printFigure(
                "seconds that Jetsnake adds to the import",
                rounds.median(JETSNAKE, seconds -> seconds) - rounds.median(BARE, seconds -> seconds));
        rounds.printRatio(OFFICIAL, JETSNAKE, seconds -> seconds);
    }

    private static Path copyOfExample(Path target) throws Exception {
        Files.createDirectories(target);
        for (ProjectFiles.Entry entry : ProjectFiles.of(Path.of(""), "")) {
            Files.copy(entry.source(), target.resolve(entry.name()));
        }
        return target;
    }
}
