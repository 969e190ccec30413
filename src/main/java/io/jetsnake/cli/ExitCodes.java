package io.jetsnake.cli;

/** What the command ends with, other than 0. */
final class ExitCodes {
    static final int FAILED = 1;
    static final int USAGE = 2;
    static final int UNREACHABLE = 3;
    /** As if by SIGPIPE, which is how other programs end when nobody reads their output any more. */
    static final int OUTPUT_CLOSED = 141;

    private ExitCodes() {}
}
