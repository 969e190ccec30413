package io.jetsnake.support;

import com.hazelcast.logging.Logger;
import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.codec.Conversions;
import io.jetsnake.internal.environment.MemberSettings;
import io.jetsnake.internal.process.Logs;
import io.jetsnake.internal.project.FileLocation;
import io.jetsnake.internal.project.FileSource;
import io.jetsnake.internal.project.Upload;
import io.jetsnake.internal.runtime.Placement;
import io.jetsnake.internal.runtime.Uploads;
import io.jetsnake.internal.runtime.WorkerPool;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import io.jetsnake.internal.worker.CallbackServer;
import io.jetsnake.internal.worker.Callbacks;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;

/** Workers without a Hazelcast instance. */
public final class Pools {
    /** An upload is emptied once nothing holds it. */
    private static final Queue<Upload> UPLOADS = new ConcurrentLinkedQueue<>();

    private Pools() {}

    /** For the project's {@code handler.py}. */
    public static StageSettings settings(Project project, StageSettings others) throws IOException {
        return Uploads.attach(
                others.with(
                                Setting.PROJECT,
                                new FileSource(
                                        "", FileLocation.parse(project.root().toString())))
                        .with(Setting.HANDLER_MODULE, "handler"),
                upload -> {
                    UPLOADS.add(upload);
                    return upload.file().getPath();
                });
    }

    /** The stage is called "alone", and every call-back gets "!". */
    public static WorkerPool start(StageSettings settings, int workers, Path work) {
        Placement placement = new Placement(
                1,
                Map.of("stage_name", "alone"),
                0,
                workers,
                new HashMap<>(),
                new MemberSettings(Map.of("jetsnake.local.dirs", work.toString())::get, System.getenv(), true),
                FileInputStream::new,
                new Logs(Logger.noLogger(), Logger.noLogger(), "test"),
                Pools.class.getClassLoader());
        return new WorkerPool(settings, placement, new Suffixes());
    }

    private static final class Suffixes implements Callbacks {
        @Override
        public Object start(Deadline deadline, Executor background) {
            return Map.of();
        }

        @Override
        public byte[] call(String operation, byte[] argument) {
            return CallbackServer.success(List.of("!"), 1000, Conversions.DEFAULT);
        }

        @Override
        public void close() {}
    }
}
