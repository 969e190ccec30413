package io.jetsnake.internal.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutputLogTest {
    private final List<String> lines = new ArrayList<>();
    private final OutputLog log = new OutputLog(lines::add);

    @Test
    void aCharacterSplitAcrossReadsStaysWhole() {
        for (byte next : "é🐍\r\nnext\n".getBytes(UTF_8)) {
            log.append(new byte[] {next});
        }
        assertThat(lines).containsExactly("é🐍", "next");
    }

    @Test
    void anEndlessLineIsPassedOnInPiecesAndOnlyItsEndIsKept() {
        log.append(("x".repeat(1_000_000) + "end").getBytes(UTF_8));
        assertThat(log.lastOutput()).endsWith("xend").hasSizeLessThan(3 * OutputLog.MAX_LINE);
        assertThat(lines).allMatch(line -> line.length() <= OutputLog.MAX_LINE);
        assertThat(String.join("", lines)).hasSize(1_000_003);
    }

    @Test
    void progressLeavesOutWhatPipSaysOfTheSystemsPackages() {
        String output = "Installing collected packages: numpy\n" + """
                  Attempting uninstall: numpy
                    Found existing installation: numpy 1.24.2
                    Not uninstalling numpy at /usr/lib/python3/dist-packages, outside environment /env
                    Can't uninstall 'numpy'. No files were found to uninstall.
                """.repeat(11);
        log.append(output.getBytes(UTF_8));
        assertThat(log.lastLine()).isEqualTo("Installing collected packages: numpy");
        assertThat(lines).isEqualTo(output.lines().toList());
    }
}
