package io.jetsnake.internal.dag;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.hazelcast.jet.core.Vertex;
import io.jetsnake.internal.Sha256;
import io.jetsnake.internal.checkpoint.HashedMarks;
import io.jetsnake.internal.hazelcast.StageStates;
import io.jetsnake.internal.jet.StageMetaSupplier;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.invoke.SerializedLambda;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what tells a Java pipeline's stateful stage from its look-alikes: the names, functions and values around it. */
final class Marks {
    private final PlannedDag dag;
    private final Map<String, String> classes = new HashMap<>();

    Marks(PlannedDag dag) {
        this.dag = dag;
    }

    /** The stage's own mark, and then the others. */
    List<String> of(Vertex stage, String own) {
        List<String> marks = new ArrayList<>(List.of(own));
        for (Vertex vertex : dag.upstream(List.of(stage), edge -> true)) {
            wordsOf(vertex).forEach(word -> marks.add("after " + word));
            codeOf(vertex).forEach(marks::add);
        }
        dag.downstream(List.of(stage), edge -> true).stream()
                .flatMap(Marks::wordsOf)
                .forEach(word -> marks.add("before " + word));
        return HashedMarks.of(marks);
    }

    /** Jet numbers stages of one name in their order, and lists those that it has fused. */
    private static Stream<String> wordsOf(Vertex vertex) {
        return Stream.of(vertex.getName().replaceFirst("(?<=\\D)-\\d+$", "").split("[(), ]+"));
    }

    private Stream<String> codeOf(Vertex vertex) {
        StageMetaSupplier python = dag.pythonStage(vertex);
        if (python == null) {
            return StageStates.partsOf(dag.plan.transformOf(vertex)).stream().flatMap(this::describePart);
        }
        StageSettings settings = python.settings();
        List<String> code = new ArrayList<>();
        code.add(settings.get(Setting.HANDLER_MODULE) + "." + settings.get(Setting.HANDLER_FUNCTION));
        settings.get(Setting.VARIABLES).forEach((name, value) -> code.add(name + "=" + value));
        settings.get(Setting.PARAMETERS).forEach((name, value) -> code.add(name + "=" + new String(value, ISO_8859_1)));
        code.add(settings.sources().stream()
                .map(source -> source.name() + " " + source.sha256())
                .toList()
                .toString());
        return Stream.concat(
                code.stream(), settings.find(Setting.KEY_FN).stream().flatMap(this::describePart));
    }

    private Stream<String> describePart(Object part) {
        return Stream.concat(
                Stream.of(hashOfWhole(part)), StageStates.usersLambdasIn(part).flatMap(this::describe));
    }

    /** It covers all that a function holds. A class that has only a number for a name counts together with its code. */
    private String hashOfWhole(Object part) {
        MessageDigest digest = Sha256.newDigest();
        try (ObjectOutputStream out =
                new ObjectOutputStream(new DigestOutputStream(OutputStream.nullOutputStream(), digest)) {
                    {
                        enableReplaceObject(true);
                    }

                    @Override
                    protected void annotateClass(Class<?> type) throws IOException {
                        writeUTF(type.isAnonymousClass() ? hashOf(type.getName().replace('.', '/')) : "");
                    }

                    @Override
                    protected @Nullable Object replaceObject(Object inner) {
                        return inner instanceof SerializedLambda lambda
                                ? new Object[] {
                                    nameOf(lambda), capturedBy(lambda).toArray()
                                }
                                : inner instanceof Serializable ? inner : null;
                    }
                }) {
            out.writeObject(part);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Sha256.hex(digest);
    }

    private Stream<String> describe(SerializedLambda lambda) {
        Stream<String> values = capturedBy(lambda)
                .filter(value -> value instanceof String
                        || value instanceof Number
                        || value instanceof Boolean
                        || value instanceof Enum)
                .map(value -> "captured=" + value);
        return Stream.concat(Stream.of(nameOf(lambda)), values);
    }

    /** A lambda's own name is only its number in its class, so it counts for as long as that class is the same. */
    private String nameOf(SerializedLambda lambda) {
        String method = lambda.getImplMethodName();
        return (method.startsWith("lambda$") ? hashOf(lambda.getImplClass()) : lambda.getImplClass()) + "." + method;
    }

    private String hashOf(String type) {
        return classes.computeIfAbsent(type, Marks::hashOfClass);
    }

    private static Stream<Object> capturedBy(SerializedLambda lambda) {
        return IntStream.range(0, lambda.getCapturedArgCount()).mapToObj(lambda::getCapturedArg);
    }

    private static String hashOfClass(String name) {
        try (InputStream file = Thread.currentThread().getContextClassLoader().getResourceAsStream(name + ".class")) {
            return file == null ? name : HashedMarks.hashOf(file.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
