package io.jetsnake.support;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Job;
import com.hazelcast.jet.config.JobConfig;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.internal.Directories;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** For tests of a member's settings or its cache: the member keeps its files in the test's directory. */
public abstract class WithOwnMember extends WithProject {
    private final List<HazelcastInstance> members = new ArrayList<>();

    @AfterEach
    final void stopMembers() {
        members.forEach(member -> member.getLifecycleService().terminate());
    }

    /** The helpers below use the newest member. */
    protected final void startMember(boolean uploadEnabled, String... properties) {
        Stream<String> defaults = Stream.of(
                "jetsnake.local.dirs", temporary.resolve("local").toString(), "jetsnake.uv", Shell.TOOLS + "/bin/uv");
        members.add(Jobs.newMember(
                uploadEnabled, Stream.concat(defaults, Stream.of(properties)).toArray(String[]::new)));
    }

    protected final HazelcastInstance member() {
        if (members.isEmpty()) {
            startMember(true);
        }
        return members.get(members.size() - 1);
    }

    protected final List<String> run(PythonServiceConfig config, String... items) {
        return Jobs.run(member(), List.of(items), Jobs.oneWorker(config));
    }

    protected final Job start(PythonServiceConfig config, String... items) {
        return Jobs.start(member(), List.of(items), Jobs.oneWorker(config), Jobs.newList(), new JobConfig());
    }

    protected final String failure(PythonServiceConfig config) {
        return Jobs.failure(start(config, "a"));
    }

    protected final Path cache() {
        return temporary.resolve("local/jetsnake-cache-" + System.getProperty("user.name"));
    }

    protected final List<Path> cacheEntries() throws IOException {
        return Directories.list(cache().resolve("entries"));
    }
}
