package io.jetsnake.client.records;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.hazelcast.core.HazelcastJsonValue;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;

/** The command line's JSON: strict when it reads, but with NaN and Infinity as Python's module has them. Times are ISO text. */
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
                    .addDeserializer(Number.class, new ExactNumbers())
                    .addSerializer(HazelcastJsonValue.class, new EmbeddedJson())
                    .addSerializer(TemporalAccessor.class, ToStringSerializer.instance)
                    .addSerializer(TemporalAmount.class, ToStringSerializer.instance));

    private Json() {}

    static String reasonOf(JsonProcessingException e) {
        return e.getOriginalMessage().replaceFirst("(?s)(: | \\().*", "");
    }

    /** A number is a double if its digits are those of one, and otherwise a decimal, which keeps them all. */
    private static final class ExactNumbers extends JsonDeserializer<Number> {
        /** Any number of so few digits survives a double, unless it is out of range. */
        private static final int SAFE_LENGTH = 15;

        private static final int FINER_THAN_MONEY = 10;
        private static final MathContext PRINTF = new MathContext(17, RoundingMode.HALF_EVEN);

        @Override
        public Number deserialize(JsonParser parser, DeserializationContext context) throws IOException {
            if (parser.currentToken() == JsonToken.VALUE_NUMBER_INT || parser.isNaN()) {
                return parser.getNumberValue();
            }
            String text = parser.getText();
            double nearest = Double.parseDouble(text);
            if (text.length() <= SAFE_LENGTH && Double.isFinite(nearest) && Math.abs(nearest) >= Double.MIN_NORMAL) {
                return nearest;
            }
            BigDecimal written = parser.getDecimalValue();
            return Double.isFinite(nearest) && isPrintOf(written.stripTrailingZeros(), nearest)
                    ? (Number) nearest
                    : written;
        }

        /** The shortest that tells it from others, or what C's %.17g gives, unless that could be an amount of money. */
        private static boolean isPrintOf(BigDecimal digits, double number) {
            return digits.compareTo(new BigDecimal(NumberOutput.toString(number, true))) == 0
                    || (digits.scale() >= FINER_THAN_MONEY
                            && digits.compareTo(new BigDecimal(number).round(PRINTF)) == 0);
        }
    }

    /** Read and written again, since it may have line breaks. */
    private static final class EmbeddedJson extends JsonSerializer<HazelcastJsonValue> {
        @Override
        public void serialize(HazelcastJsonValue value, JsonGenerator out, SerializerProvider provider)
                throws IOException {
            provider.defaultSerializeValue(MAPPER.readValue(value.getValue(), Object.class), out);
        }
    }
}
