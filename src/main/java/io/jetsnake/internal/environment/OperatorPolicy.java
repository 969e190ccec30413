package io.jetsnake.internal.environment;

import io.jetsnake.internal.PermanentFailure;
import io.jetsnake.internal.project.FileLocation;
import io.jetsnake.internal.project.ProjectFiles;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * An operator who disables resource upload does not want jobs to bring code. On such a member a job may run a project
 * that the operator put there, and may influence nothing that would let it run anything else.
 */
final class OperatorPolicy {
    private OperatorPolicy() {}

    static void check(StageSettings settings, String module, MemberSettings member) {
        if (member.uploadEnabled()) {
            return;
        }
        FileLocation project = settings.get(Setting.PROJECT).location();
        forbid(project.kind() != FileLocation.Kind.LOCAL, "bring its own project");
        forbid(settings.has(Setting.PYTHON_EXECUTABLE), "choose the interpreter");
        forbid(settings.has(Setting.PREBUILT_ENVIRONMENT), "choose the environment");
        forbid(!settings.get(Setting.VARIABLES).isEmpty(), "set environment variables");
        forbid(!settings.get(Setting.PYTHON_PATH).isEmpty(), "add to the search path");
        forbid(
                settings.installsWithUv()
                        || settings.has(Setting.WHEEL_DIR)
                        || settings.get(Setting.CACHE_MODE) != Setting.CacheUse.USE,
                "choose how its dependencies are installed");
        forbid(!settings.get(Setting.FILES).isEmpty(), "add files");
        forbid(
                member.projectRoots().stream().noneMatch(root -> isProjectUnder(root, Path.of(project.path()))),
                "run " + project + ", which is no project under the roots that the member property "
                        + MemberSettings.PROJECT_ROOTS + " lists");
        // The name of a single file decides how it is run: as init.sh, say, if we let the job choose it.
        String name = settings.get(Setting.PROJECT).name();
        forbid(
                !name.isEmpty()
                        && !(name.equals(module + ".py") && project.path().endsWith("/" + name)),
                "rename a file");
        forbid(module.contains("/"), "name a handler outside its project");
    }

    private static boolean isProjectUnder(Path root, Path project) {
        try {
            Path realRoot = root.toRealPath();
            // An environment that lies under a root is full of functions that would run their input.
            for (Path step = project.toRealPath(); step != null; step = step.getParent()) {
                if (Files.isDirectory(step) && ProjectFiles.staysHome(step, true)) {
                    return false;
                }
                if (step.equals(realRoot)) {
                    return true;
                }
            }
            return false;
        } catch (IOException e) {
            return false; // The same answer as for any other path, so that a job cannot probe the disk.
        }
    }

    private static void forbid(boolean attempted, String action) {
        if (attempted) {
            throw new PermanentFailure("resource upload is disabled on this member, so a job may not " + action);
        }
    }
}
