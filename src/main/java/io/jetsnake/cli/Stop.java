package io.jetsnake.cli;

/** Ends a command with a message and an exit code. */
public final class Stop extends RuntimeException {
    static final int FAILED = 1;
    public static final int MISTAKE = 2;
    public static final int UNREACHABLE = 3;
    /** As if by SIGPIPE, which is how other programs end when nobody reads their output any more. */
    static final int OUTPUT_CLOSED = 141;

    private final int code;

    Stop(int code, String message) {
        super(message);
        this.code = code;
    }

    /** Something is wrong with the arguments or the input. */
    public static Stop mistake(String message) {
        return new Stop(MISTAKE, message);
    }

    public static Stop failure(String message) {
        return new Stop(FAILED, message);
    }

    public int code() {
        return code;
    }
}
