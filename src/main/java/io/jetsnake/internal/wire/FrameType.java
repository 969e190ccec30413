package io.jetsnake.internal.wire;

/**
 * The kinds of frame, and the layout of all of them. Numbers are little-endian.
 *
 * <pre>
 * 0                4      5
 * +----------------+------+-------------------------+
 * | payload length | type | payload                 |
 * +----------------+------+-------------------------+
 *
 * The payload of RESULTS:
 * 0                        8                16
 * +------------------------+----------------+--------------+
 * | nanoseconds in handler | resident bytes | pickled list |
 * +------------------------+----------------+--------------+
 * </pre>
 *
 * The type byte counts from 1 in the order below, as in {@code _frames.py}.
 */
public enum FrameType {
    /** A pickled value: a worker's settings, or a command to or an event from the supervisor. */
    MESSAGE,
    /** From a worker: the handler is imported. */
    READY,
    /** To a worker: the pickled input of one call. */
    BATCH,
    /** From a worker: results for the oldest unanswered items. One batch may be answered in several frames. */
    RESULTS,
    /** From a worker: a pickled string that says why it gives up. */
    ERROR,
    /** From a worker: it is over its memory limit, and leaves without starting another batch. */
    RETIRING,
    /** To a worker: all input is answered. */
    STOP;

    static final int HEADER_SIZE = 5;

    private static final FrameType[] ALL = values();

    @SuppressWarnings("EnumOrdinal")
    byte code() {
        return (byte) (ordinal() + 1);
    }

    static FrameType of(byte code) {
        if (code < 1 || code > ALL.length) {
            throw new ProtocolException("unknown frame type " + code);
        }
        return ALL[code - 1];
    }
}
