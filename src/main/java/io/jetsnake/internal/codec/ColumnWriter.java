package io.jetsnake.internal.codec;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes a batch of records of one class or schema as one column for each field, so that Python makes no object for a row
 * or for a number. Other items go as rows, and Python is told if they are maps.
 */
final class ColumnWriter implements BatchWriter {
    /** Text up to this length is often a category, which Python then decodes only once. */
    private static final int MAX_CATEGORY = 32;

    private final ValueWriter values;
    private final ListWriter rows;
    private final ListWriter maps;
    private final List<Column> columns = new ArrayList<>();
    /** Those of the latest record, with their types for Python. */
    private @Nullable Fields fields;

    private Map<String, Object> types = Map.of();
    private final TwoBuffers buffers = new TwoBuffers();
    private int count;
    private long size;
    private long sizeOfRecord;

    ColumnWriter(ValueWriter values) {
        this.values = values;
        this.rows = new ListWriter(values::write, null);
        this.maps = new ListWriter(values::write, "Maps");
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean add(Object given) {
        Object item = Objects.requireNonNullElse(values.plain(given), given);
        boolean simple = item instanceof String || item instanceof Number || item instanceof Boolean;
        Fields own = simple ? null : values.fieldsOf(item);
        if (own == null) {
            ListWriter writer = item instanceof Map && given instanceof Map ? maps : rows;
            return size() == writer.size() && count == 0 && writer.add(item);
        }
        if (rows.size() + maps.size() > 0 || (count > 0 && own != fields)) {
            return false;
        }
        if (own != fields) {
            types = ColumnTypes.of(own, values);
            fields = own;
            columns.clear();
            IntStream.range(0, own.names().size()).forEach(index -> columns.add(new Column(own, index)));
        }
        sizeOfRecord = 0;
        for (Column column : columns) {
            try {
                column.addFrom(item);
            } catch (Mismatch e) {
                columns.forEach(count == 0 ? Column::clear : Column::undo);
                throw e.inField(column.name);
            }
        }
        count++;
        size += sizeOfRecord + 1;
        return true;
    }

    @Override
    public long size() {
        return size + rows.size() + maps.size();
    }

    @Override
    public ByteBuffer finish() {
        if (count == 0) {
            return (maps.size() > 0 ? maps : rows).finish();
        }
        PickleWriter out = buffers.filling();
        out.begin();
        out.beginCall("Columns");
        out.integer(count);
        out.beginDict();
        for (Column column : columns) {
            out.string(column.name);
            column.writeTo(out);
        }
        out.endDict();
        out.plain(types);
        out.endCall();
        discard();
        return buffers.finish();
    }

    @Override
    public void discard() {
        rows.discard();
        maps.discard();
        columns.forEach(Column::clear);
        count = 0;
        size = 0;
    }

    /** Raw numbers for as long as all its values are integers or all are floats; after that, a pickled list. */
    private final class Column {
        final String name;
        private final Fields owner;
        private final int index;
        private final Property.@Nullable Bits bits;
        private long[] numbers = new long[64];
        private boolean floating;
        private @Nullable PickleWriter list;
        private int length;
        private int listSizeBeforeLast;

        Column(Fields owner, int index) {
            this.owner = owner;
            this.index = index;
            this.name = owner.names().get(index);
            this.bits = owner.reader().bitsOf(index);
        }

        void addFrom(Object record) {
            if (bits == null) {
                add(owner.get(record, index));
            } else {
                addNumber(bits.of(record), bits.isFloating());
            }
        }

        void clear() {
            list = null;
            length = 0;
        }

        private void addNumber(long number, boolean isFloat) {
            if (length == numbers.length) {
                numbers = Arrays.copyOf(numbers, 2 * length);
            }
            floating = isFloat;
            numbers[length++] = number;
            sizeOfRecord += Long.BYTES;
        }

        private void add(@Nullable Object value) {
            boolean isFloat = value instanceof Double || value instanceof Float;
            if (list == null
                    && value instanceof Number number
                    && (isFloat || ValueWriter.isFixedInteger(value))
                    && (length == 0 || isFloat == floating)) {
                addNumber(isFloat ? Double.doubleToRawLongBits(number.doubleValue()) : number.longValue(), isFloat);
                return;
            }
            PickleWriter out = filledList();
            listSizeBeforeLast = out.size();
            length++;
            long room = values.maxItemSize() - sizeOfRecord;
            if (value instanceof String text && text.length() <= MAX_CATEGORY && 3L * text.length() <= room) {
                out.name(text);
            } else {
                values.write(value, out, room, 1);
            }
            sizeOfRecord += out.size() - listSizeBeforeLast;
        }

        /** Takes back what the record that failed has added. */
        void undo() {
            if (length > count) {
                length = count;
                if (list != null) {
                    list.truncate(listSizeBeforeLast);
                }
            }
        }

        void writeTo(PickleWriter out) {
            if (list == null) {
                out.array(floating ? "d" : "q", numbers, length);
            } else {
                out.beginList();
                out.append(filledList());
                out.endList();
            }
        }

        /** The list, with a value for every finished row. */
        private PickleWriter filledList() {
            PickleWriter out = list;
            if (out == null) {
                out = new PickleWriter();
                for (int i = 0; i < length; i++) {
                    if (floating) {
                        out.floating(Double.longBitsToDouble(numbers[i]));
                    } else {
                        out.integer(numbers[i]);
                    }
                }
                list = out;
            }
            return out;
        }
    }
}
