package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import io.jetsnake.internal.Directories;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** How long a cancel takes at its worst: Python ignores every signal that it can, and so does a child that it left. */
final class Cancel {
    private static final String HANG = """
            import os, signal, subprocess, time
            def hang(*arguments):
                for number in signal.SIGINT, signal.SIGTERM:
                    signal.signal(number, signal.SIG_IGN)
                subprocess.call('sleep 3600 &', shell=True, start_new_session=True)
                print(file=open('$OUT/hung', 'w'), flush=True)
                time.sleep(3600)
            """;

    private Cancel() {}

    static void run(HazelcastInstance member) throws Exception {
        Path temporary = Files.createTempDirectory("benchmark");
        try {
            Rounds.of(List.of("in init.sh", "in the import", "in a call"), point -> {
                        Project project = new Project(temporary);
                        if (point.equals("in init.sh")) {
                            project.file("init.sh", "#!/usr/bin/env python\n" + HANG + "hang()");
                        }
                        var config = project.handler(
                                HANG + (point.equals("in a call") ? "transform_list = hang" : "hang()"));
                        Job job = Jobs.start(
                                member, List.of("a"), Jobs.oneWorker(config), Jobs.newList(), new JobConfig());
                        project.awaitEvidence("hung", 1);
                        long started = System.nanoTime();
                        Jobs.cancel(job);
                        return (System.nanoTime() - started) / 1e9;
                    })
                    .print("Cancel to end of job, with Python deaf to signals, s", seconds -> seconds);
        } finally {
            Directories.delete(temporary);
        }
    }
}
