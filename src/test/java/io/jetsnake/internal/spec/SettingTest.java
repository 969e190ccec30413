package io.jetsnake.internal.spec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jetsnake.PythonServiceConfig;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds all that names a setting to the table. */
class SettingTest {
    @Test
    void pythonsKeywordsAreThoseOfTheTable() throws IOException {
        String before = Files.readString(PythonKeywords.FILE);
        if (!before.equals(PythonKeywords.source())) {
            Files.writeString(PythonKeywords.FILE, PythonKeywords.source());
        }
        assertThat(before)
                .as("%s, which has now been written anew", PythonKeywords.FILE)
                .isEqualTo(PythonKeywords.source());
    }

    @Test
    void theManualNamesEverySetterAndKeyword() throws IOException {
        assertThat(Files.readString(Path.of("docs/java/configuration.md")))
                .contains(Setting.offered().stream()
                        .map(each -> "`" + each.setter() + "`")
                        .toList());
        assertThat(Files.readString(Path.of("docs/python/pipelines.md")))
                .contains(Setting.offered().stream()
                        .map(each -> "`" + each.keyword() + "`")
                        .toList());
    }

    @Test
    void everySetterIsInTheTableOrTakesWhatOnlyJavaHas() {
        List<String> others = Stream.of(PythonServiceConfig.class.getMethods())
                .map(Method::getName)
                .filter(name -> name.matches("(set|add).*"))
                .filter(name -> Setting.offered().stream()
                        .noneMatch(each -> each.setter().equals(name)))
                .toList();
        assertThat(others)
                .containsOnly(
                        "setBaseDir",
                        "setHandlerFile",
                        "setHandlerModule",
                        "setHandlerFunction",
                        "setPlugin",
                        "setInputFn",
                        "addConverter",
                        "setLenientResults",
                        "setStateTimeToLive",
                        "setMaxStateSize",
                        "setStateCacheSize",
                        "setDropLateItems",
                        "setKeepOrder",
                        "setAllowStateLoss",
                        "setMaxQueuedCalls",
                        "setStandIn",
                        "setStatefulStandIn");
    }

    @Test
    void aSettingOrAFormatOfALaterReleaseIsRefused() {
        assertThatThrownBy(() -> StageSettings.fromStored(Map.of("format", 2, "warpSpeed", 9)))
                .hasMessageContaining("the setting warpSpeed, from a later Jetsnake");
        assertThatThrownBy(() -> StageSettings.fromStored(Map.of("format", 3)))
                .hasMessageContaining("the format 3, from a later Jetsnake");
    }
}
