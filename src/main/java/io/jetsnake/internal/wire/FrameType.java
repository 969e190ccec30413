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
 * 0                        8                     16                    24               32
 * +------------------------+---------------------+---------------------+----------------+--------------+
 * | nanoseconds in handler | nanoseconds in call | nanoseconds waiting | resident bytes | pickled list |
 * +------------------------+---------------------+---------------------+----------------+--------------+
 * </pre>
 *
 * The type byte counts from 1 in the order below, as in {@code frames.py}.
 */
public enum FrameType {
    /** A pickled value: a worker's settings, a call-back or its answer, or a command to or an event from the supervisor. */
    MESSAGE,
    /** From a worker: the handler is imported. A pickled dict says whether it wants columns, and has a close(). */
    READY,
    /** To a worker: the pickled input of one call. */
    BATCH,
    /** From a worker: results for the oldest unanswered items. One batch may be answered in several frames. */
    RESULTS,
    /** From a worker: a pickled string that says why it gives up. */
    ERROR,
    /** From a worker: it answers no more, and goes on as after a STOP. It has the last error, unless it is over its memory limit. */
    RETIRING,
    /** To a worker: all input is answered. From it: the handler is closed. */
    STOP,
    /** From a worker: a pickled pair of dicts, with increments of counters and values of gauges. */
    METRICS,
    /** An offset and a size of eight bytes each: where in shared memory the payload of a BATCH or of RESULTS is. */
    SHARED,
    /** From a worker: a pickled list of outputs of the oldest unanswered item, which its result will add to. In a
     * stateful stage, this and RESULTS hold parts of an answer in place of the list. */
    OUTPUTS,
    /** From a worker: a pickled pair of milliseconds and a reason. It waits that long, and then repeats its call. */
    PAUSE,
    /**
     * From a worker whose steps set bad items aside themselves: a pickled list of a step's number and name, a byte for
     * each of its latest items that is 1 for a failure, and the report on the last failure.
     */
    FAILURES;

    public static final int HEADER_SIZE = 5;

    private static final FrameType[] ALL = values();

    @SuppressWarnings("EnumOrdinal")
    public byte code() {
        return (byte) (ordinal() + 1);
    }

    static FrameType of(byte code) {
        if (code < 1 || code > ALL.length) {
            throw new ProtocolException("unknown frame type " + code);
        }
        return ALL[code - 1];
    }
}
