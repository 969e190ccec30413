package io.jetsnake.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.support.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a user sees while {@code bin/jetsnake} builds. A script replays Maven's output, colour codes included. */
class FirstBuildTest {
    @TempDir
    Path checkout;

    @Test
    void eachPhaseIsNamedAndNothingElseOfMavenShows() throws Exception {
        Shell build = build("""
                for n in $(seq 60); do echo "[INFO] Downloaded from central: a.jar (3 kB at 9 kB/s)"; done
                echo '[INFO] --- maven-compiler-plugin:3.16.0:compile (default-compile) @ jetsnake ---'
                echo '[WARNING] of no use to a user'
                echo 'WARNING: sun.misc.Unsafe has been called' >&2
                echo '[INFO] --- jar:3.5.1:jar (default-jar) @ jetsnake ---'
                echo '[INFO] --- shade:3.6.2:shade (command-line) @ jetsnake ---'
                echo '[INFO] --- shade:3.6.2:shade (library) @ jetsnake ---'
                printf '\\033[0m'
                """);
        assertThat(build.output().replaceAll("\\d+ s", "N s").lines().skip(1).filter(line -> !line.contains("still")))
                .containsExactly(
                        "  downloading libraries (N s)",
                        "  compiling (N s)",
                        "  packing the jars (N s)",
                        "  adding their libraries (N s)",
                        "Built in N s. Starting Jetsnake, which takes a few seconds.");
        assertThat(build.err()).isEmpty();
    }

    @Test
    @Tag("slow")
    void aLongPhaseIsNamedAgain() throws Exception {
        Shell build = build("""
                echo '[INFO] Compiling 300 source files'
                for n in $(seq 600); do grep -q still shown && break; sleep 0.1; done
                """);
        assertThat(build.output()).contains("  still compiling (");
    }

    @Test
    void aFailureShowsMavensErrorsAsPlainText() throws Exception {
        Shell build = build("printf '\\033[0m[INFO] Scanning\\n[ERROR] No compiler is provided\\n\\033[0m\\n'; exit 1");
        assertThat(build.code()).isEqualTo(1);
        assertThat(build.out())
                .contains("[ERROR] No compiler is provided", "build.log")
                .doesNotContain("\033", "Scanning");
    }

    private Shell build(String maven) throws Exception {
        Path script = Files.createDirectory(checkout.resolve("config")).resolve("build.sh");
        Files.copy(Path.of("config/build.sh"), script);
        assertThat(Files.writeString(checkout.resolve("mvn"), "#!/bin/sh\n" + maven)
                        .toFile()
                        .setExecutable(true))
                .isTrue();
        return Shell.run(
                Map.of("PATH", checkout + ":" + System.getenv("PATH")),
                new byte[0],
                List.of(
                        "bash",
                        "-o",
                        "pipefail",
                        "-c",
                        "cd \"$0\" && bash config/build.sh | tee shown",
                        checkout.toString()));
    }
}
