package io.jetsnake.internal.worker;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.codec.Binder;
import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.codec.LongText;
import io.jetsnake.internal.codec.Mismatch;
import io.jetsnake.internal.codec.PickleReader;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.wire.Frame;
import io.jetsnake.internal.wire.ProtocolException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Turns a worker's values into the stage's results, a bounded number at a time. */
final class ResultBinder implements AnswerReader {
    /** Binding this many takes well under the millisecond that a cooperative call should. */
    static final int MAX_BOUND = 256;

    private final StageSettings settings;
    private final UnaryOperator<Object> payloadOf;
    private final DeadLetters deadLetters;
    private final Binder binder;
    private final Class<?> resultType;
    private final Supplier<Answer> taker;

    private Answer unbound = Answer.EMPTY;
    private int firstIndex;
    private int next;
    /** In a flat-map stage, the place within the next item's values, and within all its outputs. */
    private int nextValue;

    private int outputIndex;

    /** With dead letters, an item's outputs wait here for its last, since any one may turn it into a failure. */
    private List<Object> held = new ArrayList<>();

    private @Nullable ItemFailure heldFailure;

    ResultBinder(StageSettings settings, UnaryOperator<Object> payloadOf, DeadLetters deadLetters) {
        this.settings = settings;
        this.payloadOf = payloadOf;
        this.deadLetters = deadLetters;
        this.binder = new Binder(settings.conversions());
        this.resultType = settings.get(Setting.RESULT_TYPE);
        if (settings.isFlat()) {
            this.taker = settings.keepsFailures() ? this::takeWholeItems : this::takeOutputs;
        } else {
            this.taker = settings.takesStrings() ? this::takeStrings : this::takeValues;
        }
    }

    @Override
    public int readResults(Frame frame, Batch batch) {
        batch.addCosts(0, frame.payload().remaining());
        List<?> values = valuesOf(frame);
        if (values == null || values.size() > batch.unansweredCount()) {
            throw new ProtocolException("results that fit no batch");
        }
        answer(batch, values);
        return values.size();
    }

    @Override
    public void readOutputs(Frame frame, Batch batch) {
        batch.addCosts(0, frame.payload().remaining());
        add(new Answer(batch.answerInPart(), List.of(requireNonNull(valuesOf(frame))), true), batch.answeredCount());
    }

    @Override
    public void fail(Batch batch, ItemFailure failure) {
        answer(batch, List.of(failure));
    }

    private void answer(Batch batch, List<?> values) {
        int index = batch.answeredCount();
        add(new Answer(batch.answer(values.size()), values, false), index);
    }

    /** The index is that of the first item in its batch. */
    private void add(Answer values, int index) {
        unbound = values;
        firstIndex = index;
        next = 0;
    }

    @Override
    public boolean isEmpty() {
        return next == unbound.items().size();
    }

    @Override
    public Answer take() {
        Answer bound = taker.get();
        if (isEmpty()) {
            add(Answer.EMPTY, 0);
        }
        return bound;
    }

    @Override
    public void dropUnfinished() {
        held = new ArrayList<>();
        heldFailure = null;
        outputIndex = 0;
    }

    /** Only a single result makes a frame so large that it cannot be read. */
    private @Nullable List<?> valuesOf(Frame frame) {
        try {
            return Binder.elementsOf(PickleReader.read(frame.payload()));
        } catch (Mismatch e) {
            return List.of(DeadLetters.invalid(
                    settings, "a result of " + settings.handlerName() + " cannot cross to Java: " + e.getMessage()));
        }
    }

    private Answer takeStrings() {
        @SuppressWarnings("unchecked")
        List<Object> strings = (List<Object>) unbound.results();
        for (int i = 0; i < strings.size(); i++) {
            if (strings.get(i) instanceof byte[] utf16) {
                strings.set(i, LongText.decode(utf16));
            }
        }
        next = strings.size();
        return unbound;
    }

    private Answer takeValues() {
        int first = next;
        int end = Math.min(unbound.items().size(), first + MAX_BOUND);
        List<Object> results = new ArrayList<>(end - first);
        for (; next < end; next++) {
            Object result = convert(unbound.results().get(next));
            deadLetters.count(result instanceof ItemFailure failure ? failure : null);
            results.add(result);
        }
        return new Answer(unbound.items().subList(first, end), results, false);
    }

    private Answer takeOutputs() {
        int first = next;
        List<List<Object>> results = new ArrayList<>();
        boolean unfinished = false;
        for (int room = MAX_BOUND; room > 0 && !isEmpty(); ) {
            List<?> values = (List<?>) Objects.requireNonNull(unbound.results().get(next));
            int count = Math.min(room, values.size() - nextValue);
            try {
                results.add(outputs(values, count));
            } catch (Mismatch e) {
                throw new Failure(report(e.atIndex(outputIndex)));
            }
            room -= Math.max(count, 1);
            unfinished = nextValue < values.size() || unbound.unfinished();
            if (nextValue == values.size()) {
                next++;
                nextValue = 0;
            }
            outputIndex = unfinished ? outputIndex : 0;
        }
        return new Answer(unbound.items().subList(first, first + results.size()), results, unfinished);
    }

    private Answer takeWholeItems() {
        int first = next;
        List<List<Object>> results = new ArrayList<>();
        for (int room = MAX_BOUND; room > 0 && !isEmpty(); ) {
            Object value = requireNonNull(unbound.results().get(next));
            List<?> values = value instanceof ItemFailure ? List.of(value) : (List<?>) value;
            int count = Math.min(room, values.size() - nextValue);
            hold(values, count);
            room -= Math.max(count, 1);
            if (nextValue == values.size()) {
                next++;
                nextValue = 0;
                if (!unbound.unfinished()) {
                    results.add(release());
                }
            }
        }
        return new Answer(unbound.items().subList(first, first + results.size()), results, false);
    }

    private void hold(List<?> values, int count) {
        if (count > 0 && values.get(0) instanceof ItemFailure failure) {
            heldFailure = failure;
        }
        try {
            if (heldFailure == null) {
                held.addAll(outputs(values, count));
                return;
            }
        } catch (Mismatch e) {
            heldFailure = DeadLetters.invalid(settings, report(e.atIndex(outputIndex)));
        }
        held.clear();
        nextValue = values.size();
    }

    private List<Object> release() {
        List<Object> outputs = heldFailure == null ? held : List.of(heldFailure);
        deadLetters.count(heldFailure);
        dropUnfinished();
        return outputs;
    }

    private Object convert(@Nullable Object value) {
        try {
            return value instanceof ItemFailure ? value : binder.output(value, resultType, input());
        } catch (Mismatch e) {
            return DeadLetters.invalid(settings, report(e));
        }
    }

    private List<Object> outputs(List<?> values, int count) {
        Object input = input();
        List<Object> outputs = new ArrayList<>(count);
        for (; outputs.size() < count; nextValue++, outputIndex++) {
            outputs.add(binder.output(values.get(nextValue), resultType, input));
        }
        return outputs;
    }

    private Object input() {
        return payloadOf.apply(unbound.items().get(next));
    }

    private String report(Mismatch mismatch) {
        return ItemCodec.of(settings).describeMisfit(settings, input(), firstIndex + next, mismatch);
    }
}
