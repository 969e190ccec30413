package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.hazelcast.jet.JetException;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import io.jetsnake.support.WithProject;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares our API with the official module's, by running both. */
class OfficialApiTest extends WithProject {
    @ParameterizedTest
    @ValueSource(strings = {"PythonServiceConfig", "PythonTransforms"})
    void hasEveryOfficialMethodButTheChannelFunction(String name) throws Exception {
        List<String> official = signatures(Class.forName("com.hazelcast.jet.python." + name));
        assertThat(official).hasSizeGreaterThan(5);
        assertThat(signatures(Class.forName("io.jetsnake." + name)))
                .containsAll(official.stream()
                        .filter(signature -> !signature.contains("hannelFn"))
                        .toList())
                .noneMatch(signature -> signature.contains("hannelFn"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "validate",
                "setBaseDir=DIR",
                "setBaseDir= DIR/../NAME ;setHandlerModule= a.b ;setHandlerFunction= f ;validate",
                "setBaseDir=DIR;validate",
                "setHandlerModule=m;validate",
                "setBaseDir= ",
                "setBaseDir=NULL",
                "setBaseDir=DIR/missing",
                "setBaseDir=DIR/h.py",
                "setHandlerFile=DIR/h.py;validate",
                "setHandlerFile=",
                "setHandlerFile=NULL",
                "setHandlerFile=DIR/h.txt",
                "setHandlerFile=DIR/missing.py",
                "setHandlerFile=DIR",
                "setHandlerFile=DIR/h.py;setBaseDir=DIR",
                "setHandlerFile=DIR/h.py;setHandlerModule=m",
                "setHandlerFile=DIR/h.py;setHandlerFile=DIR/h.py",
                "setBaseDir=DIR;setHandlerFile=DIR/h.py",
                "setHandlerModule=m;setHandlerFile=DIR/h.py",
                "setHandlerModule= ",
                "setHandlerModule=NULL",
                "setHandlerFunction=",
                "setHandlerFunction=NULL"
            })
    void configBehavesLikeTheOfficialOne(String calls) throws Exception {
        project.file("h.py", "").file("h.txt", "");
        assertThat(outcome(new PythonServiceConfig(), calls))
                .isEqualTo(outcome(new com.hazelcast.jet.python.PythonServiceConfig(), calls));
    }

    @Test
    void anInvalidConfigIsRefusedWhenTheStageIsAdded() {
        assertThat(catchThrowable(() -> Jobs.start(new PythonServiceConfig(), "a")))
                .isInstanceOf(JetException.class)
                .hasMessageContaining("setHandlerFile");
    }

    @Test
    void configSurvivesSerialization() throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(project.handler(Project.ECHO));
        Object copy = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        assertThat(Jobs.run((PythonServiceConfig) copy, "a")).containsExactly("echo-a");
    }

    @Test
    void adapterConvertsAProjectAndAFile() {
        project.file("h.py", "def shout(items):\n    return [item.upper() for item in items]\n");
        var asProject = new com.hazelcast.jet.python.PythonServiceConfig()
                .setBaseDir(project.root().toString())
                .setHandlerModule("h");
        var asFile = new com.hazelcast.jet.python.PythonServiceConfig().setHandlerFile(project.root() + "/h.py");
        for (var official : List.of(asProject, asFile)) {
            assertThat(Jobs.run(OfficialConfigAdapter.convert(official.setHandlerFunction("shout")), "a"))
                    .containsExactly("A");
        }
    }

    private static List<String> signatures(Class<?> type) {
        return Arrays.stream(type.getDeclaredMethods())
                .filter(method -> Modifier.isPublic(method.getModifiers()))
                .map(method -> (method.isAnnotationPresent(Deprecated.class) ? "deprecated " : "")
                        + method.toGenericString().replace(type.getPackageName(), ""))
                .toList();
    }

    /** The getters' values after the calls, or the type of the exception. */
    private List<Object> outcome(Object config, String calls) throws Exception {
        try {
            for (String call : calls.split(";")) {
                String[] parts = call.split("=", 2);
                if (parts.length == 1) {
                    config.getClass().getMethod(call).invoke(config);
                    continue;
                }
                String argument = parts[1].replace(
                                "NAME", project.root().getFileName().toString())
                        .replace("DIR", project.root().toString());
                Method setter = config.getClass().getMethod(parts[0], String.class);
                assertThat(setter.invoke(config, argument.equals("NULL") ? null : argument))
                        .isSameAs(config);
            }
        } catch (InvocationTargetException e) {
            Class<?> type = e.getCause().getClass();
            return List.of(type.getSimpleName(), type.getSuperclass());
        }
        List<Object> values = new ArrayList<>();
        for (String getter : List.of("baseDir", "handlerFile", "handlerModule", "handlerFunction")) {
            values.add(config.getClass().getMethod(getter).invoke(config));
        }
        return values;
    }
}
