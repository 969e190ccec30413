package io.jetsnake.internal.environment;

import io.jetsnake.internal.PermanentFailure;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Python's version specifiers, as far as they apply to an interpreter: a pre-release counts as its release. */
final class VersionSpecifier {
    private static final Pattern CLAUSE = Pattern.compile(
            "(===|~=|==|!=|<=|>=|<|>)\\s*v?(\\d{1,9}(?:\\.\\d{1,9})*)(?:(\\.\\*)|[.-]?(?:a|b|rc|dev|post)\\d*)?");

    private VersionSpecifier() {}

    static boolean allows(String specifier, String version) {
        return Arrays.stream(specifier.split(","))
                .filter(clause -> !clause.isBlank())
                .allMatch(clause -> matches(clause.strip(), numbers(version)));
    }

    private static boolean matches(String text, int[] actual) {
        Matcher clause = CLAUSE.matcher(text);
        if (!clause.matches()) {
            throw new PermanentFailure(
                    "requires-python has '" + text + "', which is no version specifier such as >=3.9");
        }
        int[] wanted = numbers(clause.group(2));
        int order = compare(actual, wanted, Math.max(actual.length, wanted.length));
        boolean equal = clause.group(3) == null ? order == 0 : compare(actual, wanted, wanted.length) == 0;
        return switch (clause.group(1)) {
            case "~=" -> order >= 0 && compare(actual, wanted, wanted.length - 1) == 0;
            case "!=" -> !equal;
            case "<=" -> order <= 0;
            case ">=" -> order >= 0;
            case "<" -> order < 0;
            case ">" -> order > 0;
            default -> equal;
        };
    }

    private static int compare(int[] first, int[] second, int length) {
        return Arrays.compare(Arrays.copyOf(first, length), Arrays.copyOf(second, length));
    }

    private static int[] numbers(String version) {
        return Arrays.stream(version.split("\\.")).mapToInt(Integer::parseInt).toArray();
    }
}
