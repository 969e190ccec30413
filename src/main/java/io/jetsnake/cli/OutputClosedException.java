package io.jetsnake.cli;

/** Nobody reads the output any more. */
final class OutputClosedException extends RuntimeException {}
