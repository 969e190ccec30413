package io.jetsnake.internal.spec;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectStreamField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the settings that release 0.1.0 stored. The classes in {@code src/legacy} stand in for the ones that it named,
 * and turn themselves into plain values before they get here.
 */
public final class Format1 {
    private Format1() {}

    /** From a stage's fields, under the names that the settings have today. */
    public static StageSettings stage(Map<String, @Nullable Object> fields) {
        Map<String, Object> values = new HashMap<>();
        fields.forEach((name, value) -> {
            boolean none = value == null
                    || (name.equals(Setting.WORKER_MEMORY_LIMIT.name()) && value.equals(0L))
                    || (name.equals(Setting.MAX_BATCH_SIZE.name()) && value.equals(Integer.MAX_VALUE));
            if (!none) {
                // A function or a plugin may be an enum's constant too.
                Setting<?> setting = Setting.named(name);
                boolean isChoice = setting != null && setting.type().kind() == ValueType.Kind.CHOICE;
                values.put(
                        name, isChoice && value instanceof Enum<?> constant ? constant.name() : requireNonNull(value));
            }
        });
        values.computeIfPresent(Setting.MAX_ITEM_SIZE.name(), (name, size) -> ((Number) size).longValue());
        return StageSettings.fromUpgraded(values);
    }

    /** From a serialized {@code PythonServiceConfig}, whose fields had the names that the settings have. */
    public static StageSettings config(ObjectInputStream.GetField stream) throws IOException, ClassNotFoundException {
        Map<String, @Nullable Object> fields = new HashMap<>();
        for (ObjectStreamField field : stream.getObjectStreamClass().getFields()) {
            String name = field.getName();
            fields.put(
                    name,
                    switch (field.getTypeCode()) {
                        case 'I' -> stream.get(name, 0);
                        case 'J' -> stream.get(name, 0L);
                        case 'Z' -> stream.get(name, false);
                        default -> stream.get(name, (Object) null);
                    });
        }
        if (fields.remove("baseDir") instanceof List<?> location) {
            fields.put(Setting.PROJECT.name(), file("", location, null, null));
        }
        if (fields.remove("handlerFile") instanceof List<?> location) {
            fields.put(Setting.PROJECT.name(), file(fields.get("handlerModule") + ".py", location, null, null));
        }
        fields.put("files", new ArrayList<>(((Map<?, ?>) requireNonNull(fields.get("files"))).values()));
        return stage(fields);
    }

    /** The location is a list of its kind and its path. */
    public static Object file(String name, List<?> location, @Nullable String sha256, @Nullable String attachment) {
        return Arrays.asList(name, location.get(0), location.get(1), sha256, attachment);
    }
}
