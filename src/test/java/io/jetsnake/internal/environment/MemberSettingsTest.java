package io.jetsnake.internal.environment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MemberSettingsTest {
    private static final Map<String, String> PROPERTIES =
            Map.of("jetsnake.python", "property", "jetsnake.local.dirs", "/property", "jetsnake.cache.max.mb", "5 GB");
    private static final Map<String, String> VARIABLES =
            Map.of("JETSNAKE_PYTHON", "variable", "JETSNAKE_LOCAL_DIRS", "/a, /b,");

    @Test
    void theInterpreterComesFromThePropertyThenTheVariable() {
        assertThat(settings(PROPERTIES, VARIABLES).python()).isEqualTo("property");
        assertThat(settings(Map.of(), VARIABLES).python()).isEqualTo("variable");
        assertThat(settings(Map.of(), Map.of("JETSNAKE_PYTHON", "")).python()).isEqualTo("python3");
    }

    @Test
    void directoriesComeFromTheVariableThenTheProperty() {
        assertThat(settings(PROPERTIES, VARIABLES).localDirectories()).containsExactly(Path.of("/a"), Path.of("/b"));
        assertThat(settings(PROPERTIES, Map.of()).localDirectories()).containsExactly(Path.of("/property"));
        assertThat(settings(Map.of(), Map.of()).localDirectories())
                .containsExactly(Path.of(System.getProperty("java.io.tmpdir")));
    }

    @Test
    void anInvalidSizeIsRefusedByName() {
        assertThatThrownBy(settings(PROPERTIES, Map.of())::maxCacheBytes)
                .hasMessageContainingAll("jetsnake.cache.max.mb", "5 GB");
    }

    private static MemberSettings settings(Map<String, String> properties, Map<String, String> variables) {
        return new MemberSettings(properties::get, variables, true);
    }
}
