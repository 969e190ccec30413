package io.jetsnake;

import static io.jetsnake.support.Crossing.map;
import static io.jetsnake.support.Crossing.outcomes;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.Field;
import com.google.protobuf.Int32Value;
import com.google.protobuf.ListValue;
import com.google.protobuf.Struct;
import com.google.protobuf.Type;
import com.google.protobuf.UInt64Value;
import com.google.protobuf.Value;
import io.jetsnake.support.Shell;
import io.jetsnake.support.WithProject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.data.TimeConversions;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.avro.util.RandomData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Objects of Jackson, Avro and Protobuf, which the product knows only by reflection. */
class LibrariesTest extends WithProject {
    private static final Schema ORDER = new Schema.Parser().parse("""
            {"type": "record", "name": "Order", "fields": [
              {"name": "id", "type": "long"},
              {"name": "weight", "type": "float"},
              {"name": "note", "type": ["null", "string"]},
              {"name": "state", "type": {"type": "enum", "name": "State", "symbols": ["NEW", "PAID"]}},
              {"name": "digest", "type": {"type": "fixed", "name": "Digest", "size": 4}},
              {"name": "body", "type": "bytes"},
              {"name": "tags", "type": {"type": "map", "values": "int"}},
              {"name": "lines", "type": {"type": "array", "items":
                {"type": "record", "name": "Line", "fields": [{"name": "price", "type": "double"}]}}}]}
            """);

    /** Has what Avro's compiler would give it. */
    public static class Stamped extends SpecificRecordBase {
        private static final Schema SCHEMA = new Schema.Parser().parse("""
                {"type": "record", "name": "Stamped", "fields": [
                  {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}}]}
                """);
        private Object at;

        @Override
        public SpecificData getSpecificData() {
            SpecificData data = new SpecificData();
            data.addLogicalTypeConversion(new TimeConversions.TimestampMillisConversion());
            return data;
        }

        @Override
        public Schema getSchema() {
            return SCHEMA;
        }

        @Override
        public Object get(int field) {
            return at;
        }

        @Override
        public void put(int field, Object value) {
            at = value;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "@jetsnake.pandas_batch", "@jetsnake.arrow_batch", "@jetsnake.polars_batch"})
    void randomAvroRecordsComeBackEqual(String decorator) {
        List<Object> orders = new ArrayList<>();
        new RandomData(ORDER, 40, 1L, true).forEach(orders::add);

        assertThat(map(identity(decorator), orders, GenericRecord.class)).isEqualTo(orders);
    }

    @Test
    void anAvroResultThatItsSchemaCannotHoldNamesTheField() {
        List<Object> order =
                List.of(new RandomData(ORDER, 1, 1L, true).iterator().next());

        assertThat(outcomes(project.each("dict(item, state='LOST')"), order, GenericRecord.class))
                .singleElement()
                .asString()
                .contains("field 'state'", "NEW, PAID");
    }

    @Test
    void aValueThatALogicalTypeWouldRoundIsRefused() {
        List<Object> results = outcomes(
                project.each("dict(at=__import__('datetime').datetime.fromisoformat(item))"),
                List.of("2020-01-01T00:00:00.001000+00:00", "2020-01-01T00:00:00.000999+00:00"),
                Stamped.class);

        assertThat(((Stamped) results.get(0)).get(0)).isEqualTo(Instant.parse("2020-01-01T00:00:00.001Z"));
        assertThat(results.get(1)).asString().contains("field 'at'", "timestamp-millis", "Round it");
    }

    @Test
    void aLenientResultTakesTheBranchOfAUnionThatLosesNothing() {
        Schema either = new Schema.Parser().parse("""
                {"type": "record", "name": "Either", "fields": [{"name": "one", "type": [
                  {"type": "record", "name": "A", "fields": [{"name": "x", "type": ["null", "int"]}]},
                  {"type": "record", "name": "B", "fields": [{"name": "y", "type": "int"}]}]}]}
                """);
        List<Object> records = new ArrayList<>();
        new RandomData(either, 20, 1L, true).forEach(records::add);

        assertThat(map(identity("").setLenientResults(true), records, GenericRecord.class))
                .isEqualTo(records);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "@jetsnake.pandas_batch"})
    void protobufMessagesComeBackEqual(String decorator) throws Exception {
        Type type = Type.newBuilder()
                .setName("t")
                .addFields(Field.newBuilder().setKind(Field.Kind.TYPE_BOOL).setNumber(3))
                .addOneofs("o")
                .build();
        Struct struct = Struct.newBuilder()
                .putFields("zero", Value.newBuilder().setNumberValue(0).build())
                .putFields(
                        "list",
                        Value.newBuilder()
                                .setListValue(ListValue.getDefaultInstance())
                                .build())
                .build();
        DynamicMessage dynamic = DynamicMessage.parseFrom(Type.getDescriptor(), type.toByteString());

        assertThat(map(identity(decorator), List.of(type, Type.getDefaultInstance()), Type.class))
                .containsExactly(type, Type.getDefaultInstance());
        assertThat(map(identity(decorator), List.of(struct), Struct.class)).containsExactly(struct);
        assertThat(map(identity(decorator), List.of(dynamic), DynamicMessage.class))
                .containsExactly(dynamic);
    }

    @Test
    void protobufsUnsignedNumbersArePositiveAndUnknownFieldsAreRefused() throws Exception {
        ByteString newer = Field.newBuilder().setName("unknown to it").build().toByteString();

        List<Object> seen = outcomes(
                project.each("repr(item)"),
                List.<Object>of(UInt64Value.of(-1), Int32Value.parseFrom(newer)),
                String.class);

        assertThat(seen.get(0)).isEqualTo("{'value': 18446744073709551615}");
        assertThat(seen.get(1)).asString().contains("unknown fields");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "@jetsnake.pandas_batch"})
    void jacksonTreesComeBackEqual(String decorator) throws Exception {
        List<JsonNode> trees = new ArrayList<>();
        for (String json :
                List.of("{\"a\": [1, 2.5, null], \"b\": {\"c\": true}}", "{\"b\": 123456789012345678901234567890}")) {
            trees.add(new ObjectMapper().readTree(json));
        }

        assertThat(map(identity(decorator), trees, JsonNode.class)).isEqualTo(trees);
    }

    private PythonServiceConfig identity(String decorator) {
        return project.handler("import jetsnake\n" + decorator + "\ndef transform_list(items):\n    return items\n")
                .setPythonExecutable(Shell.TOOLS + "/bin/python");
    }
}
