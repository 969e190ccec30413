package io.jetsnake.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.support.WithProject;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FreeMemoryTest extends WithProject {
    private static final long MIB = 1 << 20;

    /** A worker has 100 MiB of its own, and is counted as 150. Of the machine's 2,000 MiB, 100 are kept free. */
    @BeforeEach
    void describeTheMachine() {
        project.file("proc/meminfo", "MemTotal: 2048000 kB\nMemFree: 1 kB\nMemAvailable: 1024000 kB\n")
                .file("proc/7/smaps_rollup", "Rss: 999999 kB\nPrivate_Dirty: 102400 kB\n");
    }

    @Test
    void theHeapThatTheJvmMayYetTakeIsNotFree() {
        project.file("sys/fs/cgroup/memory.max", "max\n");
        assertThat(List.of(room(0), room(500 * MIB), room(5000 * MIB))).containsExactly(6, 2, 0);
    }

    @ParameterizedTest
    @CsvSource({
        "memory., max, current, inactive_file",
        "memory/memory., limit_in_bytes, usage_in_bytes, total_inactive_file"
    })
    void aContainersLimitCountsAndItsPageCacheIsFree(String prefix, String limit, String used, String cache) {
        String group = "sys/fs/cgroup/" + prefix;
        project.file(group + limit, 1000 * MIB + "\n")
                .file(group + used, 900 * MIB + "\n")
                .file(group + "stat", "anon 5\n" + cache + " " + 300 * MIB + "\n");
        assertThat(room(0)).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"'', 0::, max", "memory/, 7:memory:, limit_in_bytes"})
    void theLimitOfTheMembersOwnGroupCountsAndSoDoesThatOfOneAbove(String mount, String entry, String limit) {
        String slice = "sys/fs/cgroup/" + mount + "system.slice/";
        project.file("proc/self/cgroup", "3:cpu,cpuacct:/other\n" + entry + "/system.slice/member.service\n")
                .file(slice + "member.service/memory." + limit, 700 * MIB + "\n");
        assertThat(room(0)).isEqualTo(4);
        project.file(slice + "memory." + limit, 200 * MIB + "\n");
        assertThat(room(0)).isEqualTo(1);
    }

    private int room(long promised) {
        return new FreeMemory(project.root()).roomFor(List.of(7L, 8L), promised);
    }
}
