package io.jetsnake.client.records;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordsTest {
    private static final List<Object> ROWS =
            List.of(Map.of("name", "é, \"x\"", "n", "1"), Map.of("name", "b", "n", ""));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "name,n\n\"é, \"\"x\"\"\",1\nb,\n",
                "\uFEFFname,n\r\n\"é, \"\"x\"\"\",1\r\nb,",
                "name,n\r\"é, \"\"x\"\"\",1\rb,\r",
                "name;n\n\"é, \"\"x\"\"\";1\nb;\n",
                "sep=;\n\"name\"; n \né, \"x\";1\nb;\n",
                "\n,,\nname,n,,\n\n\"é, \"\"x\"\"\",1,,\n,,,\nb,,,\n\n\n",
                "name\tn\né, \"x\"\t1\nb\t\n"
            })
    void aTableReadsTheSameHoweverItWasSaved(String text) throws IOException {
        assertThat(read(text.getBytes(UTF_8), Format.CSV)).map(Row::value).isEqualTo(ROWS);
        assertThat(read(("\uFEFF" + text.replace("\uFEFF", "")).getBytes(UTF_16LE), Format.TSV))
                .map(Row::value)
                .isEqualTo(ROWS);
    }

    @Test
    void aRowThatCannotBeReadNamesItsLineAndItsCause() throws IOException {
        assertThat(read("a,b\n1,\"x\ny\"\n\né,2\n3\n4,5,6\na,b\n".getBytes(ISO_8859_1), Format.CSV))
                .map(row -> row.line() + " " + String.valueOf(row.problem()).split("[.,]")[0])
                .containsExactly(
                        "2 null",
                        "5 it is not UTF-8 text",
                        "6 it has 1 fields",
                        "7 it has 3 fields",
                        "8 it repeats the header");
        assertThat(read("Sales report,,\na,b,c\n".getBytes(UTF_8), Format.CSV)
                        .get(0)
                        .problem())
                .contains("--skip-lines");
        assertThat(read("{\"a\": 1}\n\n{\"a\": 1, \"a\": 2}\nnull\n1 2\n".getBytes(UTF_8), Format.JSONL))
                .filteredOn(row -> row.problem() != null)
                .map(Row::line)
                .containsExactly(3L, 4L, 5L);
    }

    @Test
    void anEmptyCellInQuotesIsARecordAndQuotesCanBePlainText() throws IOException {
        assertThat(read("text\n\na\n\"\"\n".getBytes(UTF_8), Format.CSV))
                .map(Row::value)
                .containsExactly(Map.of("text", "a"), Map.of("text", ""));
        byte[] plain = "\uFEFFa\tb\n\"Great\" café\t12\"\n".getBytes(UTF_8);
        assertThat(new RowReader.Dialect(ISO_8859_1, null, false, 0)
                        .open(new ByteArrayInputStream(plain), Format.TSV)
                        .next()
                        .value())
                .isEqualTo(Map.of("a", "\"Great\" café", "b", "12\""));
    }

    @Test
    void aTableThatCannotBeReadOnStopsWithItsLine() {
        assertThatThrownBy(() -> read("a,b\n1,2\n3,\"open\n4,5\n".getBytes(UTF_8), Format.CSV))
                .hasMessageContainingAll("line 3", "quote");
        assertThatThrownBy(() -> read("\na,a\n".getBytes(UTF_8), Format.CSV))
                .hasMessageContainingAll("line 2", "called 'a'");
    }

    @Test
    void textNeverBecomesAFormulaAndNumbersStayNumbers() throws IOException {
        StringWriter out = new StringWriter();
        RowWriter writer = RowWriter.open(out, Format.CSV, true);
        for (Object value :
                List.of("=A1", "+1+1", "\u00a0@x", "-2-3", "\tx", "-1.5", -2L, List.of(LocalDate.of(2020, 1, 2)))) {
            writer.write(Map.of("=name", value));
        }
        assertThat(out.toString().replace("\"", "").lines())
                .containsExactly("'=name", "'=A1", "'+1+1", "'\u00a0@x", "'-2-3", "'\tx", "-1.5", "-2", "[2020-01-02]");
        assertThatThrownBy(() -> writer.write(Map.of("other", 1)))
                .isInstanceOf(UnwritableResult.class)
                .hasMessageContaining("the field 'other', but the columns are [=name]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "NaN",
                "-Infinity",
                "12345678901234567.89",
                "1234567890123456.25",
                "600000000000000.12",
                "0.1",
                "1E+400"
            })
    void aNumberInJsonIsWrittenAsItWasRead(String number) throws IOException {
        String line = "{\"x\":" + number + "}\n";
        StringWriter out = new StringWriter();

        RowWriter.open(out, Format.JSONL, true)
                .write(read(line.getBytes(UTF_8), Format.JSONL).get(0).value());

        assertThat(out).hasToString(line);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a\nb", "a\r"})
    void aResultThatIsNotOneLineOfTextIsRefused(String result) {
        StringWriter out = new StringWriter();
        assertThatThrownBy(() -> RowWriter.open(out, Format.LINES, true).write(result))
                .isInstanceOf(UnwritableResult.class);
        assertThat(out).hasToString("");
    }

    private static List<Row> read(byte[] bytes, Format format) throws IOException {
        RowReader reader = new RowReader.Dialect(UTF_8, null, true, 0).open(new ByteArrayInputStream(bytes), format);
        List<Row> rows = new ArrayList<>();
        for (Row row = reader.next(); row != null; row = reader.next()) {
            rows.add(row);
        }
        return rows;
    }
}
