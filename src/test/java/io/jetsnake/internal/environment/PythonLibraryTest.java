package io.jetsnake.internal.environment;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PythonLibraryTest {
    @Test
    void theListNamesEveryPythonFile() throws IOException {
        Path root = Path.of("src/main/python/jetsnake");
        try (Stream<Path> files = Files.walk(root)) {
            assertThat(files.map(file -> root.relativize(file).toString()).filter(name -> name.endsWith(".py")))
                    .containsExactlyInAnyOrderElementsOf(PythonLibrary.FILES);
        }
    }
}
