package io.jetsnake.internal.wire;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a batch of records as one column for each field, so that Python makes no object for a row or for a number.
 * Where a record lacks a field that another has, it gets None. Items that are no records go as rows.
 */
final class ColumnWriter implements BatchWriter {
    private final ValueWriter values;
    private final RowWriter rows;
    private final List<Column> columns = new ArrayList<>();
    private final Map<String, Column> byName = new HashMap<>();
    private int count;
    private long size;
    private long sizeOfRecord;
    /** Then the order of the columns is only that of the first map's keys. */
    private boolean hasMaps;

    ColumnWriter(ValueWriter values, RowWriter rows) {
        this.values = values;
        this.rows = rows;
    }

    @Override
    public boolean add(Object item) {
        if (!values.isRecord(item)) {
            return count == 0 && rows.add(item);
        }
        if (rows.size() > 0) {
            return false;
        }
        int known = columns.size();
        sizeOfRecord = 0;
        try {
            values.forEachField(item, this::addField);
        } catch (Mismatch e) {
            List<Column> added = columns.subList(known, columns.size());
            added.forEach(column -> byName.remove(column.name));
            added.clear();
            columns.forEach(Column::undo);
            throw e;
        }
        count++;
        hasMaps |= item instanceof Map;
        // Every column takes at least a byte of every row, or records with ever new keys would grow without bound.
        size += sizeOfRecord + columns.size();
        return true;
    }

    @Override
    public long size() {
        return size + rows.size();
    }

    @Override
    public ByteBuffer finish() {
        if (count == 0) {
            return rows.finish();
        }
        PickleWriter out = new PickleWriter((int) size);
        out.begin();
        out.beginCall("Columns");
        out.integer(count);
        out.beginDict();
        for (Column column : columns) {
            out.string(column.name);
            column.writeTo(out);
        }
        out.endDict();
        out.plain(!hasMaps);
        out.endCall();
        discard();
        return out.finish(FrameType.BATCH);
    }

    @Override
    public void discard() {
        rows.discard();
        columns.clear();
        byName.clear();
        count = 0;
        size = 0;
        hasMaps = false;
    }

    private void addField(String name, @Nullable Object value) {
        Column column = byName.get(name);
        if (column == null) {
            column = new Column(name);
            byName.put(name, column);
            columns.add(column);
        }
        column.add(value);
    }

    /** Raw numbers for as long as all its values are integers or all are floats; after that, a pickled list. */
    private final class Column {
        final String name;
        private long[] numbers = new long[64];
        private boolean floating;
        private @Nullable PickleWriter list;
        private int length;
        private int listSizeBeforeLast;

        Column(String name) {
            this.name = name;
        }

        void add(@Nullable Object value) {
            boolean isFloat = value instanceof Double || value instanceof Float;
            if (list == null
                    && length == count
                    && value instanceof Number number
                    && (isFloat || ValueWriter.isFixedInteger(value))
                    && (length == 0 || isFloat == floating)) {
                if (length == numbers.length) {
                    numbers = Arrays.copyOf(numbers, 2 * length);
                }
                floating = isFloat;
                numbers[length++] = isFloat ? Double.doubleToRawLongBits(number.doubleValue()) : number.longValue();
                sizeOfRecord += Long.BYTES;
                return;
            }
            PickleWriter out = filledList();
            listSizeBeforeLast = out.size();
            length++;
            values.write(value, out, values.maxItemSize() - sizeOfRecord, 1);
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
            if (list == null && length == count) {
                byte[] bits = PrimitiveArrays.toBuffer(Arrays.copyOf(numbers, length), Integer.MAX_VALUE)
                        .bytes();
                out.array(new PrimitiveArrays.Buffer(floating ? "d" : "q", bits));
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
            for (; length < count; length++) {
                out.plain(null);
            }
            return out;
        }
    }
}
