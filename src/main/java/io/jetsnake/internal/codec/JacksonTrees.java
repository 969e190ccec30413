package io.jetsnake.internal.codec;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads and builds Jackson's {@code JsonNode}s. */
final class JacksonTrees {
    private static final String NODE = "jackson.databind.JsonNode";

    private final ReflectiveCalls calls = new ReflectiveCalls();
    private final Map<Class<?>, Object> mappers = new HashMap<>();
    private final Map<Class<?>, Class<?>> roots = new HashMap<>();

    static boolean covers(Class<?> type) {
        return ReflectiveCalls.ancestor(type, NODE) != null;
    }

    /** As maps, lists and plain values. */
    @Nullable
    Object read(Object node) {
        return calls.call(mapperFor(node.getClass()), "treeToValue", node, Object.class);
    }

    /** From a value that is bound to {@code Object}. */
    Object build(@Nullable Object plain, Class<?> type) {
        Object node = node(plain, type);
        if (!type.isInstance(node)) {
            throw Binder.expected(type, plain);
        }
        return node;
    }

    private Object node(@Nullable Object plain, Class<?> type) {
        Object mapper = mapperFor(type);
        if (plain instanceof Map<?, ?> map) {
            Object node = calls.value(mapper, "createObjectNode");
            Binder.eachEntry(map, key -> Scalars.convert(key, String.class), value -> node(value, type))
                    .forEach((key, child) -> calls.call(node, "set", key, child));
            return node;
        }
        List<?> elements = Binder.elementsOf(plain);
        if (elements != null) {
            Object node = calls.value(mapper, "createArrayNode");
            Binder.eachElement(elements, element -> node(element, type))
                    .forEach(child -> calls.call(node, "add", child));
            return node;
        }
        return leaf(plain, type, calls.value(mapper, "getNodeFactory"));
    }

    private Object leaf(@Nullable Object plain, Class<?> type, Object factory) {
        if (plain == null) {
            return calls.value(factory, "nullNode");
        }
        if (plain instanceof BigDecimal) { // The factory may strip its zeros.
            return calls.value(ReflectiveCalls.sibling(rootOf(type), "node.DecimalNode"), "valueOf", plain);
        }
        if (plain instanceof Number) { // Jackson's parser makes an int of what fits one.
            return calls.value(
                    factory,
                    "numberNode",
                    plain instanceof Long whole && whole == whole.intValue() ? (Object) whole.intValue() : plain);
        }
        if (plain instanceof String || plain instanceof Boolean || plain instanceof byte[]) {
            return calls.value(mapperFor(type), "valueToTree", plain);
        }
        throw new Mismatch("JSON has no " + plain.getClass().getSimpleName() + ". Return it as a string");
    }

    private Object mapperFor(Class<?> type) {
        return mappers.computeIfAbsent(
                rootOf(type), root -> ReflectiveCalls.create(ReflectiveCalls.sibling(root, "ObjectMapper")));
    }

    private Class<?> rootOf(Class<?> type) {
        return roots.computeIfAbsent(type, key -> requireNonNull(ReflectiveCalls.ancestor(key, NODE)));
    }
}
