package io.jetsnake.internal.hazelcast;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.core.JobStatus;
import com.hazelcast.jet.impl.JetServiceBackend;
import com.hazelcast.jet.impl.MasterContext;
import com.hazelcast.jet.impl.MasterJobContext;
import com.hazelcast.jet.impl.TerminationMode;
import com.hazelcast.jet.impl.exception.JobTerminateRequestedException;
import com.hazelcast.jet.impl.util.ExceptionUtil;
import com.hazelcast.jet.impl.util.Util;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.concurrent.CancellationException;

/** How an execution stands, and why it has ended. */
public final class Executions {
    private Executions() {}

    /** On the coordinator. It is true if that cannot be found out. */
    public static boolean mayBeTakingSnapshot(HazelcastInstance coordinator, long jobId) {
        Optional<MasterContext> job = masterContext(coordinator, jobId);
        try {
            Object snapshots = job.isEmpty() ? null : Reflection.get(job.get(), MasterContext.class, "snapshotContext");
            return snapshots != null && (Boolean) Reflection.get(snapshots, snapshots.getClass(), "snapshotInProgress");
        } catch (IllegalStateException | InaccessibleObjectException e) {
            return true;
        }
    }

    /** Whether an execution that ends with this was cancelled, suspended or restarted on request. */
    public static boolean isRequested(Throwable error) {
        return error instanceof JobTerminateRequestedException || error instanceof CancellationException;
    }

    public static boolean isAboutMembers(Throwable error) {
        return ExceptionUtil.isTopologyException(error);
    }

    public static boolean isRestartable(Throwable error) {
        return ExceptionUtil.isRestartableException(error);
    }

    /** From before a supplier's {@code init} until Jet is done with the execution on this member. */
    public static boolean isExecuting(HazelcastInstance member, long executionId) {
        return member.getLifecycleService().isRunning()
                && Util.getNodeEngine(member)
                                .<JetServiceBackend>getService(JetServiceBackend.SERVICE_NAME)
                                .getJobExecutionService()
                                .getExecutionContext(executionId)
                        != null;
    }

    /** On the coordinator. */
    public static boolean isStarting(HazelcastInstance coordinator, long jobId) {
        return masterContext(coordinator, jobId)
                .filter(job -> job.jobStatus() == JobStatus.STARTING)
                .isPresent();
    }

    /** On the coordinator: how the job is to end. While it starts, no public method tells. */
    public static Optional<String> requestedTermination(HazelcastInstance coordinator, long jobId)
            throws ReflectiveOperationException {
        Optional<MasterContext> job = masterContext(coordinator, jobId);
        Method requested = MasterJobContext.class.getDeclaredMethod("requestedTerminationMode");
        requested.setAccessible(true);
        Optional<?> mode = job.isEmpty()
                ? Optional.empty()
                : (Optional<?>) requested.invoke(job.get().jobContext());
        // Nothing has run, so the last snapshot is still the right one.
        return mode.map(
                found -> ((TerminationMode) found).withoutTerminalSnapshot().name());
    }

    /** What Jet takes for the end that {@link #requestedTermination} has named. */
    public static RuntimeException termination(String mode) {
        return new JobTerminateRequestedException(TerminationMode.valueOf(mode));
    }

    private static Optional<MasterContext> masterContext(HazelcastInstance coordinator, long jobId) {
        JetServiceBackend jet = Util.getNodeEngine(coordinator).getService(JetServiceBackend.SERVICE_NAME);
        return Optional.ofNullable(jet.getJobCoordinationService().getMasterContext(jobId));
    }
}
