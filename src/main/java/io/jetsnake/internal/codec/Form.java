package io.jetsnake.internal.codec;

import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.jet.datamodel.ItemsByTag;
import com.hazelcast.jet.datamodel.KeyedWindowResult;
import com.hazelcast.jet.datamodel.Tag;
import com.hazelcast.nio.serialization.HazelcastSerializationException;
import com.hazelcast.nio.serialization.genericrecord.GenericRecord;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Currency;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** The ways in which a class crosses to Python, other than as a string, a boolean or a number of fixed size. */
enum Form {
    CONVERTED,
    ENUM,
    BIG_INTEGER,
    DECIMAL,
    TEXT,
    UUID,
    TIME,
    OLD_TIME,
    JSON,
    BYTES,
    BUFFER,
    PRIMITIVES,
    OPTIONAL,
    WINDOW,
    TUPLE,
    TAG,
    BY_TAG,
    SEQUENCE,
    MAP,
    GENERIC,
    JACKSON,
    AVRO,
    AVRO_PART,
    PROTOBUF,
    /** Stands for a value that the member could not deserialize. */
    UNREADABLE,
    BEAN;

    /** The first that a class belongs to counts. */
    private static final List<Map.Entry<Class<?>, Form>> BY_ANCESTOR = List.of(
            Map.entry(Enum.class, ENUM),
            Map.entry(BigInteger.class, BIG_INTEGER),
            Map.entry(BigDecimal.class, DECIMAL),
            Map.entry(Character.class, TEXT),
            Map.entry(CharSequence.class, TEXT),
            Map.entry(Currency.class, TEXT),
            Map.entry(java.util.UUID.class, UUID),
            Map.entry(java.util.Date.class, OLD_TIME),
            Map.entry(HazelcastJsonValue.class, JSON),
            Map.entry(ByteBuffer.class, BUFFER),
            Map.entry(Optional.class, OPTIONAL),
            Map.entry(KeyedWindowResult.class, WINDOW),
            Map.entry(Tag.class, TAG),
            Map.entry(ItemsByTag.class, BY_TAG),
            Map.entry(GenericRecord.class, GENERIC),
            Map.entry(HazelcastSerializationException.class, UNREADABLE),
            Map.entry(Map.Entry.class, TUPLE),
            Map.entry(Collection.class, SEQUENCE),
            Map.entry(Map.class, MAP));

    static Form of(Class<?> type) {
        if (type.isArray()) {
            return type == byte[].class ? BYTES : type.getComponentType().isPrimitive() ? PRIMITIVES : SEQUENCE;
        }
        for (Map.Entry<Class<?>, Form> known : BY_ANCESTOR) {
            if (known.getKey().isAssignableFrom(type)) {
                if (!type.isInterface() && List.of(TUPLE, SEQUENCE, MAP).contains(known.getValue())) {
                    ClassModel.checkOnlyElements(type);
                }
                return known.getValue();
            }
        }
        if (JetValues.isTuple(type) || type.getPackageName().equals("java.time")) {
            return JetValues.isTuple(type) ? TUPLE : TIME;
        }
        if (AvroRecords.covers(type) || AvroRecords.coversPart(type)) {
            return AvroRecords.covers(type) ? AVRO : AVRO_PART;
        }
        return JacksonTrees.covers(type) ? JACKSON : ProtobufMessages.covers(type) ? PROTOBUF : BEAN;
    }
}
