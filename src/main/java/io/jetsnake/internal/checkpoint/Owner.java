package io.jetsnake.internal.checkpoint;

import java.io.Serializable;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A part of a pipeline that may have something in a checkpoint, as {@link Matching} recognises it in a changed pipeline.
 *
 * @param name what it is called by default
 * @param id what the user has called it, or nothing
 * @param shape what its state means, in words. State of another shape would be misread.
 * @param subjects what it reads, such as topics or fields. Without an id, one of them has to stay.
 * @param form tells Python how to show its keys' values, or is empty
 * @param code changes with its Python code, or is empty
 * @param marks tell it from look-alikes. The first is of its own functions, and each other is of one thing on its branch.
 */
public record Owner(
        Kind kind,
        String name,
        String id,
        String shape,
        List<String> subjects,
        String form,
        String code,
        List<String> marks)
        implements Serializable {

    /** The shape of a source whose positions hold only in one cluster begins with this. */
    public static final String JOURNAL = "the event journal";

    /** Checkpoints store these names. */
    public enum Kind {
        SOURCE,
        /** It has state for each key. */
        STEP,
        SINK,
        /** One of the user's own processors, or one of which nothing is known. */
        OTHER,
        /** Its watermarks can be worked out anew. */
        TIMESTAMPS,
        /** It has read a bounded input into a stream's state, and saves nothing to say so. */
        HISTORY,
        /** A Python stage that has only its versions and its columns. */
        STATELESS;

        boolean mayBeLost() {
            return this == TIMESTAMPS || this == HISTORY || this == STATELESS;
        }
    }

    public static Owner of(Kind kind, String name, String id, String shape) {
        return new Owner(kind, name, id, shape, List.of(), "", "", List.of());
    }

    public static Owner read(Document stored) {
        return new Owner(
                Kind.valueOf(stored.text("kind")),
                stored.text("name"),
                stored.text("id"),
                stored.text("shape"),
                stored.list("subjects", String.class),
                stored.text("form"),
                stored.text("code"),
                stored.list("marks", String.class));
    }

    public Owner withCode(String changed) {
        return new Owner(kind, name, id, shape, subjects, form, changed, marks);
    }

    /** For one whose marks are still as a program has described them. */
    public Owner withHashedMarks() {
        return new Owner(kind, name, id, shape, subjects, form, code, HashedMarks.of(marks));
    }

    Map<String, Object> stored() {
        return Map.of(
                "kind",
                kind.name(),
                "name",
                name,
                "id",
                id,
                "shape",
                shape,
                "subjects",
                subjects,
                "form",
                form,
                "code",
                code,
                "marks",
                marks);
    }

    String ownMark() {
        return marks.isEmpty() ? "" : marks.get(0);
    }

    /** The marks that it has more often than the other, and by how many. */
    Map<String, Integer> marksBeyond(Owner other) {
        Map<String, Integer> surplus = new HashMap<>();
        marks.forEach(mark -> surplus.merge(mark, 1, Integer::sum));
        other.marks.forEach(mark -> surplus.computeIfPresent(mark, (unused, count) -> count == 1 ? null : count - 1));
        return surplus;
    }

    /** How many marks one of the two has more often than the other. */
    int distanceTo(Owner other) {
        return Stream.concat(marksBeyond(other).values().stream(), other.marksBeyond(this).values().stream())
                .reduce(0, Integer::sum);
    }

    /** Whether it has all of the other's marks and more, as a later step on the same branch does. */
    boolean goesOnFrom(Owner other) {
        return marks.size() > other.marks.size() && other.marksBeyond(this).isEmpty();
    }

    boolean sharesSubjectWith(Owner other) {
        return subjects.equals(other.subjects) || !Collections.disjoint(subjects, other.subjects);
    }
}
