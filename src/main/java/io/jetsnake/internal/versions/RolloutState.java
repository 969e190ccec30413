package io.jetsnake.internal.versions;

import static java.util.Objects.requireNonNull;

import io.jetsnake.internal.spec.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the cluster has decided about one updatable stage. It does no I/O: callers and members read it, change it, and
 * write it back unless another has done so first. Each change may be made twice to the same effect.
 *
 * <p>Requests go one at a time through two rounds, each of which needs the vote of every member. In the first, members
 * prepare the {@link #target}. Then it is committed, and in the second they put it to work, with the {@link #fallback}
 * standing by. On a quiet stream, the caller is told of success while that round still waits for a first good result. Nobody leads, so any caller or member may die at any point.
 */
final class RolloutState {
    /** For callers that have yet to look, or never will. */
    private static final int KEPT_OUTCOMES = 16;

    private static final int MAX_ERROR_LENGTH = 16 << 10;

    /** @param text the version's name, or what went wrong */
    record Outcome(String request, boolean succeeded, String text) {}

    /** @param error why it was withdrawn; empty while it runs */
    record Trial(Release release, double share, String error) {}

    /** What a stateful version's state needs of the code that loads it. */
    record Shape(long stateVersion, boolean hasTimers) {}

    final String stage;
    final boolean isStateful;
    long execution;
    int members;
    Release current;

    @Nullable
    Release previous;

    @Nullable
    Trial trial;
    /** By revision. One that the user has not named gets its name from the first member that prepares it. */
    final Map<String, String> names = new TreeMap<>();
    /** By revision, in a stateful stage. */
    final Map<String, Shape> shapes = new TreeMap<>();

    /** Revisions whose files are being uploaded, each with the time after which it counts as abandoned. */
    final Map<String, Long> staged = new TreeMap<>();

    final List<Request> requests = new ArrayList<>();
    final List<Outcome> outcomes = new ArrayList<>();

    /** The rest are about the first request. */
    @Nullable
    Release target;

    boolean committed;

    @Nullable
    Release fallback;

    /** The members' numbers. One that has had no item to vote on is there as {@code -1 - number}. */
    final Set<Long> votes = new TreeSet<>();

    /**
     * A stateful version's fault in the second round. The earlier version may be unable to load what this one writes, so it
     * comes back only if every member is {@link #untouched}.
     */
    String doubt = "";

    final Set<Long> untouched = new TreeSet<>();

    /** The id of a release that came during a suspension and has never run, so that no rollback may return to it. */
    String unstarted = "";

    RolloutState(String stage, boolean isStateful, Release current) {
        this.stage = stage;
        this.isStateful = isStateful;
        this.current = current;
    }

    /** A new execution runs what is committed, and prepares the rest anew. */
    void begin(long executionId, int memberCount) {
        if (execution != executionId) {
            execution = executionId;
            members = memberCount;
            votes.clear();
            if (committed) {
                succeed();
            }
        }
    }

    /** Its id has to be staged. A rollback takes back the last change that was asked for, even if that has yet to be made. */
    void enqueue(Request request) {
        if (staged.remove(request.id()) == null) {
            return;
        }
        Request last = requests.isEmpty() ? null : requests.get(requests.size() - 1);
        if (request.kind() == Request.Kind.ROLLBACK
                && last != null
                && last.kind().bringsCode()
                && !(committed && isActive(last.id()))) {
            note(last, false, "a rollback has withdrawn it before it took over");
            note(request, true, nameOf(current));
            withdraw(last.id());
        } else {
            requests.add(request);
            activate();
        }
    }

    /** Does nothing once it is committed. */
    void withdraw(String id) {
        staged.remove(id);
        if (!requests.isEmpty() && requests.get(0).id().equals(id)) {
            if (!committed) {
                next();
            }
        } else {
            requests.removeIf(request -> request.id().equals(id));
        }
        forgetNames();
    }

    /** For the round that {@code second} names. */
    void vote(long executionId, String request, boolean second, int member) {
        if (executionId == execution
                && isActive(request)
                && second == committed
                && votes.add((long) member)
                && votes.stream().filter(vote -> vote >= 0).count() == members) {
            votes.clear();
            if (committed) {
                succeed();
            } else {
                commit();
            }
        }
    }

    /** A member has put the target to work, and has had no item for it. */
    void standBy(long executionId, String request, int member) {
        if (executionId == execution
                && isActive(request)
                && committed
                && votes.add(-1L - member)
                && votes.stream().filter(vote -> vote < 0).count() == members) {
            note(requests.get(0), true, nameOf(current));
        }
    }

    boolean isStandingBy(int member) {
        return votes.contains(-1L - member);
    }

    boolean hasVote() {
        return votes.stream().anyMatch(vote -> vote >= 0);
    }

    /** Whether the first request's caller has its answer already. */
    boolean isAnnounced() {
        return target != null && outcomeOf(requests.get(0).id()) != null;
    }

    void hasStarted(String release) {
        unstarted = unstarted.equals(release) ? "" : unstarted;
    }

    /** A member cannot run this release, and has not yet vouched for it. */
    void fail(long executionId, String release, int member, String report) {
        if (executionId != execution) {
            return;
        }
        String error = report.length() <= MAX_ERROR_LENGTH
                ? report
                : report.substring(0, MAX_ERROR_LENGTH / 2) + "\n...\n"
                        + report.substring(report.length() - MAX_ERROR_LENGTH / 2);
        if (trial != null && trial.release.id().equals(release) && trial.error.isEmpty()) {
            trial = new Trial(trial.release, trial.share, error);
        }
        if (Release.hasId(target, release)) {
            doubt = doubt.isEmpty() ? error : doubt;
            untouched.add((long) member);
            if (!isStateful || !committed || untouched.size() == members) {
                current = fallback == null ? current : fallback;
                end(false, doubt);
            }
        }
    }

    /** A member has changed state with the release that is in {@link #doubt}, so it stays. */
    void insist(long executionId, String release) {
        if (executionId == execution && committed && Release.hasId(target, release)) {
            succeed();
        }
    }

    /**
     * Decides the first request without a vote, for a job that is suspended and so has no members to ask. It does nothing if
     * another execution has begun since that one.
     *
     * @param obstacle why its version cannot be made, if it cannot
     */
    void decideAtOnce(long executionId, String request, @Nullable String obstacle) {
        if (executionId != execution || !isActive(request)) {
            return;
        }
        if (committed) {
            succeed();
        } else if (requests.get(0).kind().isTrial()) {
            end(
                    false,
                    "the job is suspended, so a canary or a shadow could not be compared. Resume it first, or update it");
        } else if (obstacle != null) {
            end(false, obstacle);
        } else {
            boolean bringsCode = requests.get(0).kind().bringsCode();
            commit();
            succeed();
            unstarted = bringsCode ? request : unstarted;
        }
    }

    boolean isActive(String request) {
        return target != null && requests.get(0).id().equals(request);
    }

    boolean isPending(String id) {
        return requests.stream().anyMatch(request -> request.id().equals(id));
    }

    @Nullable
    Outcome outcomeOf(String request) {
        return outcomes.stream()
                .filter(outcome -> outcome.request.equals(request))
                .findAny()
                .orElse(null);
    }

    /** Null if there is none, or it was withdrawn. */
    @Nullable
    Release runningTrial() {
        return trial == null || !trial.error.isEmpty() ? null : trial.release;
    }

    /** Those that members should have workers for. */
    List<Release> wanted() {
        return Stream.of(current, fallback, runningTrial(), target)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Those whose figures are of interest. */
    List<Release> known() {
        return Stream.concat(
                        wanted().stream(),
                        Stream.of(previous, trial == null ? null : trial.release)
                                .filter(Objects::nonNull))
                .toList();
    }

    /** Those whose settings and files are needed, or may yet be. */
    Set<String> revisions() {
        Set<String> revisions = new TreeSet<>(staged.keySet());
        known().forEach(release -> revisions.add(release.revision()));
        requests.forEach(request -> revisions.add(request.id()));
        return revisions;
    }

    String nameOf(Release release) {
        return names.getOrDefault(release.revision(), "");
    }

    private void activate() {
        if (target != null || requests.isEmpty()) {
            return;
        }
        Request request = requests.get(0);
        String obstacle = obstacleTo(request.kind());
        if (obstacle != null) {
            end(false, obstacle);
            return;
        }
        Range workers = request.workers() == null ? current.workers() : request.workers();
        target = switch (request.kind()) {
            case UPDATE, CANARY -> new Release(request.id(), request.id(), workers, false);
            case SHADOW -> new Release(request.id(), request.id(), request.workers(), true);
            case RESIZE -> new Release(request.id(), current.revision(), workers, false);
            case ROLLBACK ->
                trial != null
                        ? current
                        : new Release(request.id(), requireNonNull(previous).revision(), workers, false);
            case PROMOTE ->
                requireNonNull(trial).release.isShadow()
                        ? new Release(request.id(), trial.release.revision(), workers, false)
                        : trial.release;
        };
    }

    private @Nullable String obstacleTo(Request.Kind kind) {
        if (kind == Request.Kind.PROMOTE) {
            return trial == null
                    ? "it has no canary or shadow to promote"
                    : trial.error.isEmpty()
                            ? null
                            : "the version " + nameOf(trial.release) + " was withdrawn, so it cannot be promoted: "
                                    + trial.error;
        }
        if (kind == Request.Kind.ROLLBACK) {
            return trial != null
                    ? null
                    : previous == null ? "it has no earlier version to return to" : stateObstacle(previous);
        }
        return kind == Request.Kind.RESIZE && runningTrial() != null
                ? "it cannot be resized while a canary or a shadow runs. Promote that or roll it back first"
                : null;
    }

    private @Nullable String stateObstacle(Release earlier) {
        Shape from = shapes.get(current.revision());
        Shape to = shapes.get(earlier.revision());
        if (from == null || to == null) {
            return null;
        }
        if (to.stateVersion < from.stateVersion) {
            return "the earlier version cannot load the state: its STATE_VERSION is " + to.stateVersion
                    + ", and the running code's is " + from.stateVersion
                    + ". Update to code with that version or a later one";
        }
        return from.hasTimers && !to.hasTimers
                ? "the earlier version has no on_timer for the timers that the running code sets"
                : null;
    }

    private void commit() {
        Release next = requireNonNull(target);
        committed = true;
        trial = requests.get(0).kind().isTrial()
                ? new Trial(next, requests.get(0).share(), "")
                : requests.get(0).kind() == Request.Kind.RESIZE ? trial : null;
        if (!requests.get(0).kind().isTrial() && !next.id().equals(current.id())) {
            fallback = current;
            current = next;
        }
    }

    private void succeed() {
        Request.Kind kind = requests.get(0).kind();
        if (fallback != null && kind != Request.Kind.RESIZE) {
            previous = kind == Request.Kind.ROLLBACK ? null : fallback.id().equals(unstarted) ? previous : fallback;
        }
        end(true, nameOf(requireNonNull(target)));
    }

    private void end(boolean succeeded, String text) {
        note(requests.get(0), succeeded, text);
        if (!succeeded
                && requests.get(0).kind().bringsCode()
                && requests.size() > 1
                && requests.get(1).kind() == Request.Kind.ROLLBACK) { // It was meant for the version that has failed.
            note(requests.remove(1), true, nameOf(current));
        }
        next();
        forgetNames();
    }

    private void note(Request request, boolean succeeded, String text) {
        outcomes.add(new Outcome(request.id(), succeeded, text));
        outcomes.subList(0, Math.max(0, outcomes.size() - KEPT_OUTCOMES)).clear();
    }

    private void next() {
        requests.remove(0);
        target = null;
        fallback = null;
        committed = false;
        votes.clear();
        doubt = "";
        untouched.clear();
        activate();
    }

    void forgetNames() {
        names.keySet().retainAll(revisions());
        shapes.keySet().retainAll(revisions());
    }
}
