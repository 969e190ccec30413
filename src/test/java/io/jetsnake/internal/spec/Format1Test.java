package io.jetsnake.internal.spec;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.function.FunctionEx;
import io.jetsnake.Installer;
import java.util.Map;
import org.junit.jupiter.api.Test;

class Format1Test {
    enum Own implements FunctionEx<Object, Object> {
        SAME;

        @Override
        public Object applyEx(Object item) {
            return item;
        }
    }

    @Test
    void aUsersEnumStaysWhatItIsAndAChoiceIsReadByName() {
        StageSettings settings =
                Format1.stage(Map.of("inputFn", Own.SAME, "plugin", Own.SAME, "installer", Installer.UV));

        assertThat((Object) settings.get(Setting.INPUT_FN)).isSameAs(Own.SAME);
        assertThat(settings.get(Setting.PLUGIN)).isSameAs(Own.SAME);
        assertThat(settings.installsWithUv()).isTrue();
    }
}
