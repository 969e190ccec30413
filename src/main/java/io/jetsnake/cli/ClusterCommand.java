package io.jetsnake.cli;

import io.jetsnake.cli.options.ClusterOptions;
import io.jetsnake.client.Resources;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** A command that may talk to a cluster. What it opens is closed when it ends. */
abstract class ClusterCommand implements Callable<Integer> {
    @Mixin
    ClusterOptions cluster;

    @Override
    public final Integer call() throws Exception {
        try (Resources resources = new Resources()) {
            return run(resources);
        }
    }

    /** Returns the exit code. */
    abstract int run(Resources resources) throws Exception;
}
