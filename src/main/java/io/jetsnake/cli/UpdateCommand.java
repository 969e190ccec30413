package io.jetsnake.cli;

import static java.util.Objects.requireNonNull;

import com.hazelcast.function.ConsumerEx;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.RunningStage;
import io.jetsnake.cli.options.HandlerOptions;
import io.jetsnake.cli.options.InputOptions;
import io.jetsnake.cli.options.Units;
import io.jetsnake.client.Updates;
import io.jetsnake.client.UsageException;
import io.jetsnake.internal.spec.Setting;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "update",
        description =
                "Replaces the code of a running stage, with no pause. A setting that you leave out keeps its value.")
final class UpdateCommand extends StageCommand {
    private static final int MAX_SAMPLES = 10_000;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "PROJECT_OR_FILE",
            description = HandlerOptions.PROJECT + " Default: the running one.")
    private @Nullable String project;

    @Option(
            names = "--canary",
            paramLabel = "SHARE",
            converter = Units.Share.class,
            description = "Gives it only this share of the items, such as 10%%, until promote or rollback.")
    private @Nullable Double share;

    @Option(names = "--shadow", description = "Runs it on copies of the items, and only compares its results.")
    private boolean shadow;

    @Mixin
    private InputOptions samples;

    @Mixin
    private HandlerOptions handler;

    @Override
    ConsumerEx<RunningStage> prepare() throws IOException {
        if (share != null && shadow) {
            throw new UsageException("a version is either a --canary or a --shadow");
        }
        PythonServiceConfig config = handler.toConfig(project);
        List<String> given = handler.givenSettings();
        if (project == null && given.isEmpty()) {
            throw new UsageException("nothing would change. Give a project, or a setting such as --file or --workers");
        }
        if (project == null
                && given.equals(List.of(Setting.WORKERS.name()))
                && share == null
                && !shadow
                && !samples.isGiven()) {
            List<?> range = (List<?>) requireNonNull(handler.valueOf(Setting.WORKERS));
            return stage -> await(stage.setWorkers((Integer) range.get(0), (Integer) range.get(1)));
        }
        List<Object> records = samples.isGiven() ? samples.firstRecords(MAX_SAMPLES) : List.of();
        return stage -> await(Updates.ship(stage, config, share, shadow, records));
    }
}
