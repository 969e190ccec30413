package io.jetsnake.internal.environment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jetsnake.internal.TextFiles;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a requirements file only as far as needed to tell what an install depends on. Judging it is left to pip. */
final class Requirements {
    private static final Pattern COMMENT = Pattern.compile("(^|\\s)#.*");
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([A-Z0-9_]+)}");
    private static final Pattern OPTION =
            Pattern.compile("(?:^|\\s)(--[a-z-]+(?=[=\\s])|-[rcfei])[=\\s]*(\"[^\"]*\"|'[^']*'|[^\\s-]\\S*)");
    /** A name before {@code @}, and the extras, marker and options after the location. */
    private static final Pattern AROUND_LOCATION =
            Pattern.compile("^[\\w.\\[\\], -]+@\\s*|(\\[[^]]*])?\\s*(;.*|\\s--.*)?$");

    private static final Pattern LOOKS_LOCAL = Pattern.compile("\\..*|.*/.*|.*\\.(whl|zip|tar|tgz|gz|bz2|xz)");

    private final Path project;
    private final Map<String, String> environment;
    private final Set<Path> seen = new HashSet<>();
    /** Without comments, with variables filled in, and with each included file after the line that includes it. */
    final List<String> lines = new ArrayList<>();
    /** The wheels, projects and directories of wheels that it refers to. */
    final List<Path> localInputs = new ArrayList<>();
    /** The names of the environment variables that it uses. */
    final Set<String> variables = new HashSet<>();
    /** The values of variables within URLs, which is how tokens are usually kept out of the file. */
    final Set<String> secrets = new HashSet<>();

    private boolean editable;

    private Requirements(Path project, Map<String, String> environment) {
        this.project = project;
        this.environment = environment;
    }

    /** A file that does not exist has no lines. */
    static Requirements read(Path file, Path project, Map<String, String> environment) throws IOException {
        Requirements requirements = new Requirements(project, environment);
        requirements.include(file);
        return requirements;
    }

    /** An editable install points into one job's copy of the project. */
    boolean hasEditable() {
        return editable;
    }

    private void include(Path file) throws IOException {
        if (!Files.isRegularFile(file) || !seen.add(file.toRealPath())) {
            return;
        }
        StringBuilder joined = new StringBuilder();
        for (String physical : (TextFiles.read(file) + "\n\n").lines().toList()) {
            if (physical.endsWith("\\") && !physical.strip().startsWith("#")) {
                joined.append(physical, 0, physical.length() - 1);
                continue;
            }
            String line =
                    expand(COMMENT.matcher(joined + physical).replaceFirst("").strip());
            joined.setLength(0);
            if (line.startsWith("-")) {
                lines.add(line);
                followOptions(line, file);
            } else if (!line.isEmpty()) {
                lines.add(line);
                String location = AROUND_LOCATION.matcher(line).replaceAll("");
                if (LOOKS_LOCAL.matcher(location).matches() || location.startsWith("file:")) {
                    existing(project, location).ifPresent(localInputs::add);
                }
            }
        }
    }

    private void followOptions(String line, Path file) throws IOException {
        for (Matcher option = OPTION.matcher(line); option.find(); ) {
            String value = option.group(2).replaceAll("^[\"']|[\"']$", "");
            Optional<Path> target = existing(file.resolveSibling(""), value).or(() -> existing(project, value));
            switch (option.group(1)) {
                case "-r", "--requirement", "-c", "--constraint" -> {
                    if (target.isPresent()) {
                        include(target.get());
                    }
                }
                case "-e", "--editable" -> editable = true;
                case "-f", "--find-links", "-i", "--index-url", "--extra-index-url" ->
                    target.ifPresent(localInputs::add);
                default -> {}
            }
        }
    }

    private String expand(String line) {
        return VARIABLE.matcher(line).replaceAll(reference -> {
            String value = environment.getOrDefault(reference.group(1), reference.group());
            variables.add(reference.group(1));
            if (line.substring(0, reference.start()).matches(".*https?://\\S*")) {
                secrets.add(value);
            }
            return Matcher.quoteReplacement(value);
        });
    }

    private static Optional<Path> existing(Path base, String location) {
        try {
            String path = location.matches("(git\\+)?file:.*")
                    ? URLDecoder.decode(
                            location.replaceAll("^(git\\+)?file:(//(localhost)?)?|#.*", "")
                                    .replace("+", "%2B"),
                            UTF_8)
                    : location;
            return Optional.of(base.resolve(path)).filter(Files::exists);
        } catch (IllegalArgumentException e) {
            return Optional.empty(); // Not a path, then.
        }
    }
}
