package io.jetsnake.internal.codec;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.CharsetEncoder;

/**
 * Long strings, for which {@link Utf8} is too slow. ASCII is copied with vector instructions and no allocation. Other text
 * crosses as UTF-16, which Java only copies, and which Python converts several times faster than UTF-8.
 */
public final class LongText {
    /** In characters, as in {@code results.py}. Below it, the fixed cost of these ways outweighs their gain. */
    static final int MIN_LENGTH = 256;

    /** Fits the CPU's first cache. */
    private final char[] piece = new char[4096];

    private final CharsetEncoder ascii = US_ASCII.newEncoder();

    /** In a stage of strings, Python sends such text as bytes: a byte order mark, then this machine's order. */
    public static String decode(byte[] utf16) {
        char[] characters = new char[utf16.length / 2 - 1];
        ByteBuffer.wrap(utf16).order(ByteOrder.nativeOrder()).asCharBuffer().get(1, characters);
        return new String(characters);
    }

    /** Returns false unless all of it is ASCII. */
    boolean copyAscii(String text, byte[] target, int offset) {
        ByteBuffer out = ByteBuffer.wrap(target, offset, text.length());
        for (int start = 0; start < text.length(); start += piece.length) {
            if (ascii.encode(CharBuffer.wrap(piece, 0, load(text, start)), out, false)
                            .isError()
                    || out.position() - offset < Math.min(text.length(), start + piece.length)) {
                return false;
            }
        }
        return true;
    }

    /** With a byte order mark: "utf-16" is the one name that Python decodes without looking up a codec. */
    static int utf16Size(String text) {
        return 2 + 2 * text.length();
    }

    void copyUtf16(String text, byte[] target, int offset) {
        CharBuffer out = ByteBuffer.wrap(target, offset, utf16Size(text))
                .order(ByteOrder.LITTLE_ENDIAN)
                .asCharBuffer()
                .put('\uFEFF');
        for (int start = 0; start < text.length(); start += piece.length) {
            out.put(piece, 0, load(text, start));
        }
    }

    private int load(String text, int start) {
        int length = Math.min(piece.length, text.length() - start);
        text.getChars(start, start + length, piece, 0);
        return length;
    }
}
