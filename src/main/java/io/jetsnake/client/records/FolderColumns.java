package io.jetsnake.client.records;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The columns that folders such as {@code day=3} stand for, as Hive, Spark and pyarrow write them. */
final class FolderColumns {
    private static final String NULL = "__HIVE_DEFAULT_PARTITION__";
    /** A code such as 007 would lose its zeros. */
    private static final Pattern WHOLE_NUMBER = Pattern.compile("0|-?[1-9]\\d{0,17}");

    private final Path root;
    private final boolean findsNumbers;
    private final Set<String> withText = new HashSet<>();

    /** @param findsNumbers whether a column is one of numbers if all of its values are whole ones */
    FolderColumns(Path root, List<Path> files, boolean findsNumbers) {
        this.root = root;
        this.findsNumbers = findsNumbers;
        files.forEach(file -> textsOf(file).forEach((name, text) -> {
            if (text != null && !WHOLE_NUMBER.matcher(text).matches()) {
                withText.add(name);
            }
        }));
    }

    Map<String, @Nullable Object> of(Path file) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        textsOf(file)
                .forEach((name, text) -> values.put(
                        name,
                        text == null || !findsNumbers || withText.contains(name) ? text : (Object) Long.valueOf(text)));
        return values;
    }

    private Map<String, @Nullable String> textsOf(Path file) {
        Map<String, @Nullable String> texts = new LinkedHashMap<>();
        Path within = root.relativize(file);
        for (int depth = 0; depth < within.getNameCount() - 1; depth++) {
            String[] pair = within.getName(depth).toString().split("=", 2);
            if (pair.length == 2) {
                texts.put(unescaped(pair[0]), pair[1].equals(NULL) ? null : unescaped(pair[1]));
            }
        }
        return texts;
    }

    /** A plus sign is itself here, and so is a percent sign that begins no escape. */
    private static String unescaped(String text) {
        return URLDecoder.decode(
                text.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), StandardCharsets.UTF_8);
    }
}
