package io.jetsnake.internal.hazelcast;

import com.hazelcast.jet.aggregate.AggregateOperations;
import com.hazelcast.jet.core.Vertex;
import com.hazelcast.jet.impl.connector.StreamEventJournalP;
import com.hazelcast.jet.impl.pipeline.transform.FlatMapStatefulTransform;
import com.hazelcast.jet.impl.pipeline.transform.FlatMapTransform;
import com.hazelcast.jet.impl.pipeline.transform.GlobalFlatMapStatefulTransform;
import com.hazelcast.jet.impl.pipeline.transform.GlobalMapStatefulTransform;
import com.hazelcast.jet.impl.pipeline.transform.HashJoinTransform;
import com.hazelcast.jet.impl.pipeline.transform.MapStatefulTransform;
import com.hazelcast.jet.impl.pipeline.transform.MapTransform;
import com.hazelcast.jet.impl.pipeline.transform.MergeTransform;
import com.hazelcast.jet.impl.pipeline.transform.TimestampTransform;
import com.hazelcast.jet.impl.pipeline.transform.Transform;
import com.hazelcast.jet.impl.pipeline.transform.WindowAggregateTransform;
import com.hazelcast.jet.impl.pipeline.transform.WindowGroupTransform;
import com.hazelcast.jet.impl.util.WrappingProcessorMetaSupplier;
import com.hazelcast.jet.pipeline.SessionWindowDefinition;
import com.hazelcast.jet.pipeline.SlidingWindowDefinition;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What Jet's own stages keep in a snapshot. The arguments are what {@link JetPlan#transformOf} gives. */
public final class StageStates {
    private StageStates() {}

    /** Whether it is sure to save nothing. */
    public static boolean isStateless(@Nullable Object transform) {
        return transform instanceof MapTransform
                || transform instanceof FlatMapTransform
                || transform instanceof MergeTransform
                || transform instanceof HashJoinTransform;
    }

    public static boolean addsTimestamps(@Nullable Object transform) {
        return transform instanceof TimestampTransform;
    }

    /** The meaning of a window's or a stateful stage's state, in words. Null for any other stage. */
    public static @Nullable String shapeOf(@Nullable Object stage) {
        if (!(stage instanceof Transform transform) || !hasState(transform)) {
            return null;
        }
        boolean isKeyed = transform instanceof MapStatefulTransform
                || transform instanceof FlatMapStatefulTransform
                || transform instanceof WindowGroupTransform;
        // Jet makes up a key from the name.
        String keys = isKeyed ? " for each key" : " under the name '" + transform.name() + "'";
        String operations = String.join(" and ", operationsIn(transform));
        if (!(transform instanceof WindowGroupTransform || transform instanceof WindowAggregateTransform)) {
            return (operations.isEmpty() ? "a Java object" : operations) + keys;
        }
        Object definition = Reflection.get(transform, transform.getClass(), "wDef");
        String windows = definition instanceof SlidingWindowDefinition sliding
                ? "windows of " + sliding.windowSize() + " that slide by " + sliding.slideBy()
                : "sessions with a timeout of " + ((SessionWindowDefinition) definition).sessionTimeout();
        return (operations.isEmpty() ? "an operation of the user's own" : operations) + " in " + windows + keys;
    }

    /** The types of its functions, and the methods that they refer to. A lambda's own name changes with its neighbours. */
    public static String markOf(@Nullable Object stage) {
        return stage instanceof Transform transform && hasState(transform)
                ? fieldsOf(transform)
                        .flatMap(StageStates::usersLambdasIn)
                        .map(lambda -> lambda.getImplMethodName().replaceFirst("^lambda\\$.*", "")
                                + lambda.getInstantiatedMethodType())
                        .collect(Collectors.joining(" "))
                : "";
    }

    /** The functions and other fields of a stage that maps, filters or has state. Any other has none. */
    public static List<Object> partsOf(@Nullable Object stage) {
        return stage instanceof Transform transform && (hasState(transform) || isStateless(transform))
                ? fieldsOf(transform).toList()
                : List.of();
    }

    /** Those within the object that are not Hazelcast's. */
    public static Stream<SerializedLambda> usersLambdasIn(Object whole) {
        return JetPlan.lambdasIn(whole).stream()
                .filter(lambda -> !lambda.getCapturingClass().startsWith("com/hazelcast/"));
    }

    /** Whether it reads an event journal of the cluster that it runs in. */
    public static boolean readsOwnJournal(Vertex vertex) {
        Object supplier = vertex.getMetaSupplier();
        while (supplier instanceof WrappingProcessorMetaSupplier wrapper) {
            supplier = wrapper.getWrapped();
        }
        Class<?> type = supplier.getClass();
        return type.getEnclosingClass() == StreamEventJournalP.class
                && Reflection.get(supplier, type, "clientXml") == null
                && Reflection.get(supplier, type, "dataConnectionName") == null;
    }

    /** A count and a sum have the same accumulator. Only the lambdas show which of Jet's factories has made an operation. */
    private static List<String> operationsIn(Transform transform) {
        String factories = AggregateOperations.class.getName().replace('.', '/');
        return lambdasOf(transform)
                .filter(lambda -> lambda.getImplClass().equals(factories))
                .map(SerializedLambda::getImplMethodName)
                .map(name -> name.replaceFirst("^lambda\\$(\\w+)\\$.*", "$1"))
                .distinct()
                .toList();
    }

    private static boolean hasState(Transform transform) {
        return transform instanceof MapStatefulTransform
                || transform instanceof FlatMapStatefulTransform
                || transform instanceof GlobalMapStatefulTransform
                || transform instanceof GlobalFlatMapStatefulTransform
                || transform instanceof WindowGroupTransform
                || transform instanceof WindowAggregateTransform;
    }

    private static Stream<SerializedLambda> lambdasOf(Transform transform) {
        return fieldsOf(transform).flatMap(field -> JetPlan.lambdasIn(field).stream());
    }

    /** Without the stages before it, which its superclass holds. */
    private static Stream<Object> fieldsOf(Transform transform) {
        return Stream.of(transform.getClass().getDeclaredFields())
                .filter(field -> !Modifier.isStatic(field.getModifiers()))
                .map(Field::getName)
                .sorted()
                .<Object>map(name -> Reflection.get(transform, transform.getClass(), name))
                .filter(Objects::nonNull);
    }
}
