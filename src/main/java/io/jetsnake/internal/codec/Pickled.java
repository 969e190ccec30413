package io.jetsnake.internal.codec;

/** A value that Python has pickled already, and that Java passes on unopened. */
@SuppressWarnings("ArrayRecordComponent")
public record Pickled(byte[] bytes) {}
