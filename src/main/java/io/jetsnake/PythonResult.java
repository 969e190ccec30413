package io.jetsnake;

import static java.util.Objects.requireNonNull;

import com.hazelcast.nio.ObjectDataInput;
import com.hazelcast.nio.ObjectDataOutput;
import com.hazelcast.nio.serialization.DataSerializable;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An input of a {@code tryMap} or {@code tryFlatMap} stage, with an output or with the reason that it has none.
 *
 * <pre>{@code
 * StreamStage<PythonResult<Payment, Score>> results =
 *         payments.apply(PythonTransforms.tryMapUsingPython(config, Score.class));
 * results.filter(result -> !result.isFailure()).map(PythonResult::value).writeTo(Sinks.logger());
 * results.filter(PythonResult::isFailure).writeTo(Sinks.list("dead-letters"));
 * }</pre>
 *
 * <p>Choose a sink for the failures rather than dropping them: each has its input, so it can be sent again.
 *
 * <p>It can go to other members and be stored whenever Hazelcast can serialize its input and its value.
 */
public final class PythonResult<T, R> implements DataSerializable {
    private static final int FORMAT = 2;
    /** It lacks the version. A result without one is still written so, and earlier releases can read it. */
    private static final int FIRST_FORMAT = 1;

    private @Nullable T input;
    private @Nullable R value;
    private @Nullable PythonError error;
    private @Nullable String version;

    /** For Hazelcast's deserialization. */
    private PythonResult() {}

    PythonResult(@Nullable T input, @Nullable R value, @Nullable PythonError error) {
        this(input, value, error, null);
    }

    PythonResult(@Nullable T input, @Nullable R value, @Nullable PythonError error, @Nullable String version) {
        this.version = version;
        this.input = input;
        this.value = value;
        this.error = error;
    }

    /** Whether a timer of a stateful stage has made this. Then there is no input. */
    public boolean isFromTimer() {
        return input == null;
    }

    /**
     * The Java object that went into the stage.
     *
     * @throws IllegalStateException if this {@linkplain #isFromTimer() is from a timer}
     */
    public T input() {
        if (input == null) {
            throw new IllegalStateException(
                    "A timer has made this result, so it has no input. Ask isFromTimer() first");
        }
        return input;
    }

    /** The handler's result, or null for a failure. */
    public @Nullable R value() {
        return value;
    }

    /** Null unless this is a failure. */
    public @Nullable PythonError error() {
        return error;
    }

    /** The version of the code that made this. Null unless the stage is updatable or has a {@linkplain PythonServiceConfig#setVersion named version}. */
    public @Nullable String version() {
        return version;
    }

    public boolean isFailure() {
        return error != null;
    }

    @Override
    public void writeData(ObjectDataOutput out) throws IOException {
        out.writeByte(version == null ? FIRST_FORMAT : FORMAT);
        if (version != null) {
            out.writeString(version);
        }
        out.writeObject(input);
        out.writeObject(value);
        out.writeBoolean(error != null);
        if (error != null) {
            out.writeStringArray(new String[] {error.kind().name(), error.type(), error.message(), error.details()});
        }
    }

    @Override
    public void readData(ObjectDataInput in) throws IOException {
        int format = in.readByte();
        if (format != FORMAT && format != FIRST_FORMAT) {
            throw new IOException("This PythonResult has format " + format + ", from a newer Jetsnake");
        }
        version = format == FORMAT ? in.readString() : null;
        input = in.readObject();
        value = in.readObject();
        if (in.readBoolean()) {
            String[] parts = requireNonNull(in.readStringArray());
            error = new PythonError(PythonError.Kind.valueOf(parts[0]), parts[1], parts[2], parts[3]);
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PythonResult<?, ?> that
                && Objects.equals(input, that.input)
                && Objects.equals(value, that.value)
                && Objects.equals(error, that.error)
                && Objects.equals(version, that.version);
    }

    @Override
    public int hashCode() {
        return Objects.hash(input, value, error, version);
    }

    @Override
    public String toString() {
        return (input == null ? "a timer" : input) + (error == null ? " -> " + value : " failed: " + error);
    }
}
