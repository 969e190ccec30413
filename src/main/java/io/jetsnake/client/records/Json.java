package io.jetsnake.client.records;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.hazelcast.core.HazelcastJsonValue;
import io.jetsnake.client.member.Surrogates;
import java.io.IOException;
import java.io.StringWriter;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;

/**
 * The command line's JSON, with NaN and Infinity as Python's module has them. Times are ISO text. A record that is read stays
 * text, and is only checked here: {@code json_values.py} makes the values, for files as for Kafka.
 */
public final class Json {
    public static final ObjectMapper MAPPER = new ObjectMapper(JsonFactory.builder()
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .enable(StreamWriteFeature.STRICT_DUPLICATE_DETECTION)
                    .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
                    .disable(JsonWriteFeature.WRITE_NAN_AS_STRINGS)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .registerModule(new SimpleModule()
                    .addSerializer(HazelcastJsonValue.class, new EmbeddedJson())
                    .addSerializer(TemporalAccessor.class, ToStringSerializer.instance)
                    .addSerializer(TemporalAmount.class, ToStringSerializer.instance));

    private Json() {}

    static String reasonOf(JsonProcessingException e) {
        return e.getOriginalMessage().replaceFirst("(?s)(: | \\().*", "");
    }

    /** The row for a line, or for an element's text. This throws unless that is one whole value. */
    static Row rowOf(long line, String text) throws IOException {
        try (JsonParser parser = MAPPER.createParser(text)) {
            boolean isNull = parser.nextToken() == JsonToken.VALUE_NULL;
            // Only an escape can hide half a surrogate pair from the file's decoder.
            boolean isBroken = text.contains("\\u") && Surrogates.hasUnpaired(textOf(parser));
            if (parser.skipChildren().nextToken() != null) {
                throw new JsonParseException(parser, "more follows the value");
            }
            String problem = isNull ? "null is not a record" : isBroken ? "it " + Surrogates.PROBLEM : null;
            return new Row(line, problem == null ? new HazelcastJsonValue(text) : text, text.length(), problem);
        }
    }

    /** Of the value at which the parser stands, on one line. */
    static String textOf(JsonParser parser) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = MAPPER.createGenerator(text)) {
            copy(parser, out);
        }
        return text.toString();
    }

    /** Numbers keep their digits. */
    private static void copy(JsonParser in, JsonGenerator out) throws IOException {
        int depth = 0;
        do {
            JsonToken token = in.currentToken();
            depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
            if (token.isNumeric()) {
                out.writeNumber(in.getText());
            } else {
                out.copyCurrentEvent(in);
            }
        } while (depth > 0 && in.nextToken() != null);
    }

    /** It is copied token by token, since it may have line breaks. */
    private static final class EmbeddedJson extends JsonSerializer<HazelcastJsonValue> {
        @Override
        public void serialize(HazelcastJsonValue value, JsonGenerator out, SerializerProvider provider)
                throws IOException {
            try (JsonParser in = MAPPER.createParser(value.getValue())) {
                in.nextToken();
                copy(in, out);
            }
        }
    }
}
