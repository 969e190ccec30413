package io.jetsnake.internal.jet;

import com.hazelcast.jet.JetException;
import java.time.Duration;
import java.util.List;

/** The workers of one stage on this member, and the processors in front of them. */
interface WorkerGroup {
    /** Waits a moment. Returns true once every worker has imported the handler, and throws a {@link JetException} if one cannot. */
    boolean awaitStart(Duration patience);

    /** For after the start. */
    List<WorkerProcessor> processors();

    /** Waits until the workers are gone, and all is removed. */
    void close(boolean succeeded);
}
