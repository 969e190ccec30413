package io.jetsnake.cli;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.pipeline.BatchStage;
import com.hazelcast.jet.pipeline.Pipeline;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.cli.options.HandlerOptions;
import io.jetsnake.cli.options.InputOptions;
import io.jetsnake.cli.options.Stages;
import io.jetsnake.cli.output.OutputFile;
import io.jetsnake.cli.output.Profile;
import io.jetsnake.client.Resources;
import io.jetsnake.client.Session;
import io.jetsnake.client.Transport;
import io.jetsnake.client.UsageException;
import io.jetsnake.client.records.Format;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "run", description = "Runs a handler over a file or a pipe, or leaves it running between two maps.")
final class RunCommand extends ClusterCommand {
    @Parameters(paramLabel = "PROJECT_OR_FILE", description = HandlerOptions.PROJECT)
    private String project;

    @Mixin
    private InputOptions input;

    @Option(
            names = "--output",
            paramLabel = "FILE",
            description = "Default: standard output. Replaced only by a run that succeeds.")
    private @Nullable Path output;

    @Option(
            names = "--output-format",
            paramLabel = "FORMAT",
            description = "Default: by the output's extension, or the input's format.")
    private @Nullable Format outputFormat;

    @Option(
            names = "--errors",
            paramLabel = "FILE",
            description = "Writes a JSON line for each bad record there, and goes on.")
    private @Nullable Path errors;

    @Option(
            names = "--no-formula-guard",
            description = "Writes a table's cells as they are, even if a spreadsheet would run them.")
    private boolean noFormulaGuard;

    @Option(names = "--parallelism", paramLabel = "N", description = "Python processes on each member. Default: 1.")
    private int parallelism = 1;

    @Option(names = "--profile", description = "Shows where the handler spends its time, on standard error.")
    private boolean profile;

    @Mixin
    private HandlerOptions handler;

    @ArgGroup(exclusive = false, heading = "%nA streaming job that stays on the cluster:%n")
    private @Nullable DetachedRun detached;

    @Override
    int run(Resources resources) throws Exception {
        if (parallelism < 1) {
            throw new UsageException("--parallelism must be at least 1");
        }
        PythonServiceConfig config = handler.toConfig(project);
        if (detached == null) {
            ClassArchive.provide(resources);
            stream(config, resources);
        } else if (!cluster.isGiven() || input.file() != null || output != null || errors != null || profile) {
            throw new UsageException(
                    "--detach needs --cluster, and goes with none of --input, --output, --errors and --profile");
        } else {
            detached.start(cluster.connect(resources), config, parallelism);
        }
        return 0;
    }

    private void stream(PythonServiceConfig config, Resources resources) throws Exception {
        if (errors != null
                && (isSameFile(errors, output)
                        || input.files().stream().anyMatch(file -> isSameFile(requireNonNull(errors), file)))) {
            throw new UsageException("--errors needs a file of its own");
        }
        Format written = outputFormat != null ? outputFormat : Format.of(output).orElse(input.format());
        for (Path target : Stream.of(output, errors).filter(Objects::nonNull).toList()) {
            Format.foreign(target).ifPresent(name -> {
                throw new UsageException(
                        "run cannot write " + name + ", as " + target
                                + " would need. Choose .csv, .tsv, .jsonl or .txt, each also with .gz. A Python program writes Parquet with write_parquet");
            });
        }
        long size =
                input.files().stream().mapToLong(file -> file.toFile().length()).sum();
        Progress progress = resources.open(() -> new Progress(size, output == null), Progress::clear);
        RunOutput results = new RunOutput(
                OutputFile.open(output, resources),
                written,
                !noFormulaGuard,
                errors == null ? null : OutputFile.open(errors, resources),
                progress,
                config);
        ReadAhead rows = new ReadAhead(() -> input.rows(progress::counting));

        Session session = cluster.connectOrEmbed(resources);
        Profile profiled = profile ? new Profile(session, config) : null;
        Transport transport = resources.open(() -> session.transport(parallelism, true), Transport::close);
        // The order of each lane is that of its input only while no edge mixes the lanes.
        Pipeline pipeline = Pipeline.create().setPreserveOrder(true);
        boolean text = input.format() == Format.LINES && written == Format.LINES;
        BatchStage<?> python = Stages.python(config, text, errors != null).apply(transport.readInto(pipeline, "input"));
        transport.writeFrom(python.setName("python").setLocalParallelism(parallelism), "output");
        try {
            new OrderedRows(transport, session.run(pipeline)).run(rows, results);
        } catch (CompletionException e) {
            throw HandlerFailure.explained(e, config, errors != null);
        }
        progress.clear();
        results.commit();
        if (results.badRecords() > 0) {
            System.err.println("jetsnake: " + results.badRecords() + " bad record"
                    + (results.badRecords() == 1 ? " is" : "s are") + " in " + errors);
        }
        if (results.guardedCells() > 0) {
            System.err.println(
                    "jetsnake: " + results.guardedCells() + (results.guardedCells() == 1 ? " cell has" : " cells have")
                            + " got an apostrophe in front, so that a spreadsheet sees no formula. --no-formula-guard turns that off");
        }
        if (profiled != null) {
            profiled.print(System.err);
        }
    }

    private static boolean isSameFile(Path one, @Nullable Path other) {
        return other != null
                && one.toAbsolutePath()
                        .normalize()
                        .equals(other.toAbsolutePath().normalize());
    }
}
