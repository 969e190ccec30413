package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.support.Jobs;
import io.jetsnake.support.WithProject;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The tests' JVM has the environment variable JAVA_MARK. */
class SecretsTest extends WithProject {
    @Test
    void aVariableTakesItsValueFromTheMembersEnvironmentOrFiles() {
        project.file("init.sh", "echo $LOGIN > $OUT/login");
        PythonServiceConfig config =
                project.each("os.environ[item]").setEnv("LOGIN", "${env:JAVA_MARK}:${file:" + secretFile() + "}");
        assertThat(Jobs.run(config, "LOGIN")).containsExactly("inherited:open $e$ame");
        assertThat(project.evidence("login")).containsExactly("inherited:open $e$ame");
    }

    @Test
    void aSourceThatTheMemberLacksIsNamed() {
        assertThat(Jobs.failure(project.each("item").setEnv("LOGIN", "${env:NO_SUCH_VARIABLE}"), "a"))
                .contains("LOGIN needs the environment variable NO_SUCH_VARIABLE");
        assertThat(Jobs.failure(project.each("item").setEnv("LOGIN", "${file:/no/such/file}"), "a"))
                .contains("LOGIN needs the file /no/such/file");
    }

    @Test
    void errorsAndDeadLettersMaskSecrets() {
        PythonServiceConfig config = project.handler("""
                import os
                def transform_list(items):
                    login = os.environ['URL'] + ' ' + os.environ['DB_PASSWORD']
                    print(login, flush=True)
                    if 'crash' in items:
                        os._exit(3)
                    raise ConnectionError(login)
                """)
                .setEnv("URL", "user:${file:" + secretFile() + "}@db")
                .setEnv("DB_PASSWORD", "in plain text");
        PythonError letter = Jobs.tryMap(config, List.of("a")).get(0).error();
        assertThat(List.of(
                        Jobs.failure(config, "a"), Jobs.failure(config, "crash"), letter.message(), letter.details()))
                .allSatisfy(text ->
                        assertThat(text).contains("user:****@db ****").doesNotContain("$e$ame", "in plain text"));
    }

    private String secretFile() {
        project.file("../secret", "open $e$ame\r\n");
        return temporary.resolve("secret").toString();
    }
}
