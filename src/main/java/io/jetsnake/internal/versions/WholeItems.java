package io.jetsnake.internal.versions;

import io.jetsnake.internal.worker.Answer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Holds an item's outputs until its last has come, so that another version can still answer it instead. */
final class WholeItems {
    private @Nullable List<Object> held;
    private long bytes;

    /** The items that are complete with this answer, which may be none. */
    Answer of(Answer answer) {
        if (answer.items().isEmpty() || (held == null && !answer.unfinished())) {
            return answer;
        }
        List<Object> results = new ArrayList<>(answer.results());
        if (held != null) {
            held.addAll((List<?>) results.set(0, held));
        }
        List<?> last = answer.unfinished() ? (List<?>) results.remove(results.size() - 1) : null;
        held = last == null ? null : held != null && results.isEmpty() ? held : new ArrayList<>(last);
        long all = bytes + answer.bytes();
        bytes = results.isEmpty() ? all : 0;
        return new Answer(answer.items().subList(0, results.size()), results, false, all - bytes, null);
    }
}
