package io.jetsnake.cli;

import io.jetsnake.cli.options.ClusterOptions;
import io.jetsnake.cli.output.Table;
import io.jetsnake.client.CheckpointFolders;
import io.jetsnake.client.Times;
import io.jetsnake.client.UsageException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "checkpoints",
        description = "Lists, copies or deletes streams' checkpoints. It needs their directory, and no cluster.")
final class CheckpointsCommand implements Callable<Integer> {
    enum Action {
        LIST,
        COPY,
        DELETE
    }

    @Parameters(index = "0", arity = "0..1", paramLabel = "list|copy|delete", description = "Default: list.")
    private Action action = Action.LIST;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "STREAM",
            description = "The name of a stream or a copy, or its folder as /PATH, ./PATH or s3://URL.")
    private @Nullable String stream;

    @Parameters(
            index = "2",
            arity = "0..1",
            paramLabel = "COPY",
            description = "For copy: the same for the new one. A name puts it beside the stream.")
    private @Nullable String copy;

    @Option(
            names = "--dir",
            paramLabel = "DIRECTORY",
            description =
                    "Default: JETSNAKE_CHECKPOINT_DIR, or else those of an embedded member and of 'jetsnake member'.")
    private @Nullable String directory;

    @Option(
            names = "--cluster-name",
            paramLabel = "NAME",
            description = "That of the 'jetsnake member'. Default: " + ClusterOptions.DEFAULT_NAME + ".")
    private String cluster = ClusterOptions.DEFAULT_NAME;

    @Option(
            names = "--number",
            paramLabel = "N",
            description = "One checkpoint. Default: copy takes the latest, and delete all.")
    private @Nullable Long number;

    @Option(names = "--force", description = "Deletes them although a job seems to be using them.")
    private boolean force;

    @Override
    public Integer call() {
        CheckpointFolders folders = new CheckpointFolders(directory, cluster);
        if ((action == Action.COPY) != (copy != null)) {
            throw new UsageException("copy takes a stream and its copy, and list and delete take a stream alone");
        }
        if (number != null && (number < 1 || action == Action.LIST)) {
            throw new UsageException("--number is for copy and delete, and takes a number that list has shown");
        }
        long wanted = number == null ? 0 : number;
        if (action == Action.LIST) {
            print(folders.list(stream), folders.roots());
        } else if (stream == null) {
            throw new UsageException("name the stream whose checkpoints are to be deleted");
        } else if (copy != null) {
            System.out.println(Table.printable(folders.copy(stream, wanted, copy)));
        } else {
            System.err.println(
                    Table.printable("Deleted " + (wanted == 0 ? "the checkpoints" : "the checkpoint " + wanted) + " in "
                            + folders.delete(stream, wanted, force)));
        }
        return 0;
    }

    private static void print(List<CheckpointFolders.Listed> checkpoints, List<String> roots) {
        if (checkpoints.isEmpty()) {
            System.err.println(Table.printable("There are no checkpoints in " + String.join(" or ", roots)));
            return;
        }
        Table table = new Table("Name", "Number", "Taken", "Keys", "Bytes", "State of", "Folder");
        for (CheckpointFolders.Listed each : checkpoints) {
            table.add(
                    each.name(),
                    each.number(),
                    each.time() == null ? "-" : Times.withSeconds(each.time()),
                    String.format(Locale.ROOT, "%,d", each.keys()),
                    String.format(Locale.ROOT, "%,d", each.bytes()),
                    each.damage().isEmpty() ? String.join(", ", each.state()) : each.damage(),
                    each.location());
        }
        System.out.print(table);
    }
}
