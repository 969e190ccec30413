package io.jetsnake.internal.process;

import com.hazelcast.logging.ILogger;
import io.jetsnake.internal.Failure;
import io.jetsnake.internal.Secrets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where one stage logs.
 *
 * @param stage for what Jetsnake has to say
 * @param subprocesses for what Python and the scripts print
 * @param prefix names the job and the stage
 * @param secrets texts to mask in warnings and in what subprocesses print
 * @param activity gets every line too
 * @param version empty unless the stage is updatable
 */
public record Logs(
        ILogger stage, ILogger subprocesses, String prefix, List<String> secrets, Activity activity, String version) {
    public static final String STAGE_CATEGORY = "io.jetsnake";
    /** The official module's category, so that existing logging configurations keep working. */
    public static final String SUBPROCESS_CATEGORY = "com.hazelcast.jet.python";

    private static final Pattern USER_IN_URL = Pattern.compile("(?<=://)[^/\\s]+(?=@)");
    private static final Pattern SECRET_IN_QUERY =
            Pattern.compile("(?i)([?&][\\w-]{0,40}(?:token|key|secret|password|signature|sig|credential)=)[^&\\s]+");

    /** For a stage that nobody watches. */
    public Logs(ILogger stage, ILogger subprocesses, String prefix) {
        this(stage, subprocesses, prefix, List.of(), new Activity(), "");
    }

    public Logs forVersion(String name) {
        return new Logs(stage, subprocesses, prefix + "@" + name, secrets, activity, name);
    }

    public Logs hiding(Collection<String> more) {
        Stream<String> all = Stream.concat(secrets.stream(), more.stream());
        return new Logs(stage, subprocesses, prefix, Secrets.worthMasking(all.toList()), activity, version);
    }

    /** Hides the secrets among these environment variables, and what they take from the member's. */
    public Logs hidingSecretsIn(Map<String, String> variables, Map<String, String> ofMember) {
        List<String> found = new ArrayList<>();
        ofMember.forEach((name, value) -> found.add(Secrets.isSecret(name) ? value : ""));
        variables.forEach((name, value) -> {
            try {
                Secrets.resolve(name, value, ofMember, found::add);
            } catch (Failure e) {
                // The set-up reports it, before any process has seen the variable.
            }
        });
        return hiding(found);
    }

    public void info(String message) {
        stage.info("[" + prefix + "] " + message);
        activity.add(Level.INFO, withVersion("jetsnake"), message);
    }

    public void warning(String text) {
        String message = Secrets.mask(text, secrets);
        stage.warning("[" + prefix + "] " + message);
        activity.add(Level.WARNING, withVersion("jetsnake"), message);
    }

    /** Makes a worker or a fork server known to those who watch the stage, and returns it. */
    public Child enrol(String process, Child child, Path files) {
        activity.add(new Activity.Running(process, version, child, files));
        return child;
    }

    public OutputLog outputOf(String process) {
        String origin = withVersion(process);
        return new OutputLog(this::mask, line -> {
            activity.add(line.level(), origin, line.text());
            if (subprocesses.isLoggable(line.level())) {
                subprocesses.log(line.level(), "[" + prefix + " " + process + "] " + line.text());
            }
        });
    }

    private String withVersion(String process) {
        return version.isEmpty() ? process : process + " of " + version;
    }

    private String mask(String line) {
        String masked = line.contains("://") ? USER_IN_URL.matcher(line).replaceAll(Secrets.MASK) : line;
        masked = masked.contains("?") ? SECRET_IN_QUERY.matcher(masked).replaceAll("$1" + Secrets.MASK) : masked;
        return secrets.isEmpty() ? masked : Secrets.mask(masked, secrets);
    }
}
