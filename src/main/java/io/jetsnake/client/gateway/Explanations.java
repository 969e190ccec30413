package io.jetsnake.client.gateway;

import io.jetsnake.client.Failures;
import io.jetsnake.client.UnreachableException;
import io.jetsnake.client.UsageException;

/** Says what went wrong in a form that {@code errors.py} makes an exception of. */
final class Explanations {
    private Explanations() {}

    /** The kind of the failure, a line break, and its message for a person. */
    static String of(Throwable error) {
        boolean usage = error instanceof IllegalArgumentException || error instanceof UsageException;
        boolean unreachable = error instanceof UnreachableException || Failures.isClusterLost(error);
        return (usage ? "usage" : unreachable ? "unreachable" : "failure") + "\n" + Failures.describe(error);
    }
}
