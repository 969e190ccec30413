package io.jetsnake.internal.service;

import io.jetsnake.internal.codec.ItemFailure;
import io.jetsnake.internal.runtime.Backlog;
import io.jetsnake.internal.runtime.Share;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.Answer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;

/** The calls that wait for a worker. None waits at a busy one, where it could be neither withdrawn nor served sooner. */
final class CallQueue extends Backlog {
    private final int limit;
    private final Service.Errors errors;
    private final Executor callbacks;
    private final Set<Call> waiting = new LinkedHashSet<>();
    private final Set<Taken> taken = new HashSet<>();
    private final CompletableFuture<Void> drained = new CompletableFuture<>();
    private boolean closed;

    CallQueue(StageSettings settings, Service.Errors errors, Executor callbacks) {
        super(settings);
        this.limit = settings.get(Setting.MAX_QUEUED_CALLS);
        this.errors = errors;
        this.callbacks = callbacks;
    }

    /** A call that is refused has failed when this returns. */
    void add(Call call) {
        if (enqueue(call) && !call.hasCallbacks) {
            serveOrWakeWorker(call.result);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private synchronized boolean enqueue(Call call) {
        if (closed || waiting.size() >= limit) {
            call.result.completeExceptionally(new RejectedExecutionException(
                    closed
                            ? "The Python service is closed"
                            : "The Python service has " + limit
                                    + " calls waiting, which is all that setMaxQueuedCalls allows"));
            return false;
        }
        call.result.exceptionally(givenUp -> withdraw(call));
        noteArrival();
        waiting.add(call);
        if (call.hasCallbacks) {
            wakeWorker();
        }
        return true;
    }

    /** Withdraws it first, so that it does not start while its failure waits for a thread. */
    void giveUp(Call call, Exception error) {
        withdraw(call);
        fail(call, error);
    }

    /** Refuses new calls. The future is done once no call waits or runs. */
    synchronized Future<Void> close() {
        closed = true;
        checkDrained();
        return drained;
    }

    /** For when the workers are gone. */
    void failAll(RuntimeException error) {
        List<Call> left;
        synchronized (this) {
            closed = true;
            left = takeWaiting(waiting.size());
            taken.forEach(calls -> left.addAll(calls.calls));
            taken.clear();
            checkDrained();
        }
        left.forEach(call -> fail(call, error));
    }

    @Override
    protected int available() {
        return waiting.size();
    }

    @Override
    protected List<Share> next(int most) {
        Taken calls = new Taken(takeWaiting(most));
        taken.add(calls);
        return List.of(calls);
    }

    @Override
    protected boolean sendsAhead() {
        return false;
    }

    @Override
    protected boolean isUrgent() {
        return true;
    }

    @Override
    protected boolean isFlushing() {
        return closed;
    }

    /** With no worker left, waiting calls fail too: the next attempt may be far off, and as hopeless. */
    @Override
    protected boolean survives(Throwable fault, List<Share> held, boolean last) {
        List<Call> lost;
        synchronized (this) {
            lost = takeWaiting(last ? waiting.size() : 0);
        }
        held.forEach(share -> lost.addAll(((Taken) share).open()));
        RuntimeException error = errors.ofService(fault);
        lost.forEach(call -> fail(call, error));
        release(held);
        return true;
    }

    private List<Call> takeWaiting(int count) {
        List<Call> calls = new ArrayList<>(count);
        for (Iterator<Call> oldest = waiting.iterator(); calls.size() < count; oldest.remove()) {
            calls.add(oldest.next());
        }
        return calls;
    }

    private synchronized boolean withdraw(Call call) {
        boolean wasWaiting = waiting.remove(call);
        checkDrained();
        return wasWaiting;
    }

    private synchronized void release(List<? extends Share> done) {
        done.forEach(taken::remove);
        checkDrained();
    }

    private void checkDrained() {
        if (closed && waiting.isEmpty() && taken.isEmpty()) {
            drained.complete(null);
        }
    }

    private void fail(Call call, Exception error) {
        complete(call, () -> call.result.completeExceptionally(error));
    }

    private void complete(Call call, Runnable completion) {
        if (call.hasCallbacks) {
            callbacks.execute(completion);
        } else {
            completion.run();
        }
    }

    private final class Taken extends Share {
        private final List<Call> calls;
        private int answered;

        Taken(List<Call> calls) {
            super(new ArrayList<>(calls.size()));
            this.calls = calls;
            calls.forEach(call -> unanswered.add(call.item));
        }

        @Override
        protected void deliver(Answer answer) {
            for (Object result : answer.results()) {
                Call call = calls.get(answered++);
                if (result instanceof ItemFailure failure) {
                    fail(call, errors.ofItem(failure));
                } else {
                    complete(call, () -> call.result.complete(result));
                }
            }
            if (answered == calls.size()) {
                release(List.of(this));
            }
        }

        @Override
        protected boolean isAbandoned() {
            return open().stream().allMatch(call -> call.result.isDone());
        }

        List<Call> open() {
            return calls.subList(answered, calls.size());
        }
    }
}
