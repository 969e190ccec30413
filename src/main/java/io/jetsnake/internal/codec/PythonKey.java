package io.jetsnake.internal.codec;

/**
 * A key that Python has encoded itself.
 *
 * @param pickle empty for a string or an integer, which the canonical bytes are enough for
 */
@SuppressWarnings("ArrayRecordComponent")
public record PythonKey(byte[] canonical, byte[] pickle) {}
