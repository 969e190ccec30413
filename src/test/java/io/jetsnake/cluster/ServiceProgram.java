package io.jetsnake.cluster;

import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.PythonService;
import io.jetsnake.PythonServiceConfig;
import java.io.File;
import java.util.List;
import java.util.stream.Stream;

/** A program with no Hazelcast instance, and what jobs of {@link ServiceIT} ship. */
public final class ServiceProgram {
    private ServiceProgram() {}

    /** Opens and closes so many services of this handler file, and then opens one that it leaves hanging. */
    public static void main(String[] arguments) throws Exception {
        var config = new PythonServiceConfig().setHandlerFile(arguments[0]);
        use(config, 0); // The JDK opens a few descriptors for good when it first uses a socket.
        String before = census();
        for (int i = 0; i < Integer.parseInt(arguments[1]); i++) {
            use(config.setWorkers(1 + i % 2, 2).setForkAfterImport(i % 3 == 0), i);
        }
        System.out.println(before + "\n" + census());
        PythonService.start(config, String.class).call("hang");
    }

    static Pipeline echoes(PythonServiceConfig config, List<String> items) {
        Pipeline pipeline = Pipeline.create();
        pipeline.readFrom(TestSources.items(items))
                .rebalance()
                .mapUsingServiceAsync(PythonService.factory(config, String.class), PythonService::callAsync)
                .setLocalParallelism(2)
                .writeTo(Sinks.list("results"));
        return pipeline;
    }

    private static void use(PythonServiceConfig config, int number) {
        try (var service = PythonService.start(config, String.class)) {
            if (!service.callAsync("item" + number).join().equals("echo-item" + number)) {
                throw new AssertionError("a wrong result");
            }
        }
    }

    private static String census() throws InterruptedException {
        while (Thread.getAllStackTraces().keySet().stream()
                .anyMatch(thread -> thread.getName().startsWith("jetsnake"))) {
            Thread.sleep(20);
        }
        return MemberMain.lastingDescriptors() + " descriptors, "
                + ProcessHandle.current().descendants().count() + " processes, files: "
                + Stream.of(new File(System.getProperty("java.io.tmpdir")).list())
                        .filter(name -> !name.startsWith("jetsnake-cache-"))
                        .toList();
    }
}
