package io.jetsnake.support;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.lang.invoke.SerializedLambda;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;

/** Java serialization, as the cluster uses it for a job. */
public final class Stored {
    public static final Path FIXTURES = Path.of("src/test/resources/stored");

    private Stored() {}

    @SuppressWarnings("unchecked")
    public static <T> T fixture(String name) throws IOException, ClassNotFoundException {
        try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(FIXTURES.resolve(name)))) {
            return (T) in.readObject();
        }
    }

    /** The product's classes that the serialized value names, and its lambdas. */
    public static Set<String> ourNamesIn(Object value) throws IOException {
        Set<String> names = new TreeSet<>();
        class Watcher extends ObjectOutputStream {
            Watcher() throws IOException {
                super(OutputStream.nullOutputStream());
                enableReplaceObject(true);
            }

            @Override
            protected void annotateClass(Class<?> type) {
                names.add(type.getName());
            }

            @Override
            protected Object replaceObject(Object object) {
                if (object instanceof SerializedLambda lambda) {
                    names.add(lambda.getCapturingClass().replace('/', '.') + "::" + lambda.getImplMethodName());
                }
                return object;
            }
        }
        try (Watcher watcher = new Watcher()) {
            watcher.writeObject(value);
        }
        names.removeIf(name -> !name.startsWith("io.jetsnake.") || name.contains("Test"));
        return names;
    }
}
