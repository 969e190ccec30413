package io.jetsnake.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * UTF-8 as pickle has it: an unpaired surrogate takes three bytes like any other code point. The JDK would replace
 * it, so strings that hold one take a slow path.
 */
final class Utf8 {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EACH_BYTE = 0x0101010101010101L;

    private Utf8() {}

    static byte[] encode(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        // The JDK writes a question mark for an unpaired surrogate, and bytes are quicker to search than characters.
        return hasQuestionMark(bytes) && hasSurrogate(text) ? encodeWithSurrogates(text) : bytes;
    }

    static String decode(byte[] bytes, int offset, int length) {
        String text = new String(bytes, offset, length, UTF_8);
        return text.indexOf('\uFFFD') < 0 ? text : decodeWithSurrogates(bytes, offset, offset + length);
    }

    /** Eight bytes at a time: a byte that was a question mark is zero after the XOR, and borrows in the subtraction. */
    private static boolean hasQuestionMark(byte[] bytes) {
        long found = 0;
        int i = 0;
        for (; i <= bytes.length - Long.BYTES; i += Long.BYTES) {
            long word = (long) WORDS.get(bytes, i) ^ (EACH_BYTE * '?');
            found |= (word - EACH_BYTE) & ~word;
        }
        for (; i < bytes.length; i++) {
            found |= bytes[i] == '?' ? 0x80 : 0;
        }
        return (found & (EACH_BYTE << 7)) != 0;
    }

    private static boolean hasSurrogate(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return true;
            }
        }
        return false;
    }

    private static byte[] encodeWithSurrogates(String text) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int plainFrom = 0;
        for (int i = 0; i < text.length(); ) {
            int point = text.codePointAt(i);
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                bytes.writeBytes(text.substring(plainFrom, i).getBytes(UTF_8));
                bytes.write(0xED);
                bytes.write(0x80 | ((point >> 6) & 0x3F));
                bytes.write(0x80 | (point & 0x3F));
                plainFrom = i + 1;
            }
            i += Character.charCount(point);
        }
        if (plainFrom == 0) {
            return text.getBytes(UTF_8);
        }
        bytes.writeBytes(text.substring(plainFrom).getBytes(UTF_8));
        return bytes.toByteArray();
    }

    private static String decodeWithSurrogates(byte[] bytes, int from, int to) {
        StringBuilder text = new StringBuilder();
        int plainFrom = from;
        for (int i = from; i + 2 < to; i++) {
            if (i >= plainFrom && bytes[i] == (byte) 0xED && (bytes[i + 1] & 0xE0) == 0xA0) {
                text.append(new String(bytes, plainFrom, i - plainFrom, UTF_8));
                text.append((char) (0xD000 | ((bytes[i + 1] & 0x3F) << 6) | (bytes[i + 2] & 0x3F)));
                plainFrom = i + 3;
            }
        }
        return text.append(new String(bytes, plainFrom, to - plainFrom, UTF_8)).toString();
    }
}
