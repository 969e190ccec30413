package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.Observable;
import com.hazelcast.jet.pipeline.Pipeline;
import com.hazelcast.jet.pipeline.Sinks;
import com.hazelcast.jet.pipeline.test.TestSources;
import io.jetsnake.client.Loopback;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A million strings from a program's list, through the echo handler, into another list. Python is a client of the member. */
final class Collect {
    private static final String LIST = "Java, into an IList";
    private static final String OBSERVABLE = "Java, into an Observable";
    private static final String PYTHON = "Python's collect()";

    private Collect() {}

    static void run(HazelcastInstance member) throws Exception {
        List<String> items =
                IntStream.range(0, 1_000_000).mapToObj(n -> "item-" + n).toList();
        String address = Loopback.ADDRESS + ":"
                + member.getCluster().getLocalMember().getAddress().getPort();
        try (Rival python =
                new Rival("python", "collecting.py", address, member.getConfig().getClusterName())) {
            Rounds<String, Double> rounds = Rounds.of(List.of(LIST, OBSERVABLE, PYTHON), contender -> {
                if (!contender.equals(PYTHON)) {
                    return fromJava(member, items, contender.equals(LIST));
                }
                python.request("");
                return python.answer().get("seconds").asDouble();
            });
            rounds.print("A million items there and back, s", seconds -> seconds);
            rounds.printRatio(PYTHON, LIST, seconds -> seconds);
            rounds.printRatio(PYTHON, OBSERVABLE, seconds -> seconds);
        }
    }

    private static double fromJava(HazelcastInstance member, List<String> items, boolean list) {
        long started = System.nanoTime();
        Pipeline pipeline = Pipeline.create();
        Observable<String> observable = member.getJet().<String>newObservable().configureCapacity(items.size() + 1);
        var observed = list ? null : observable.toFuture(Stream::toList);
        Echo.JETSNAKE
                .after(pipeline.readFrom(TestSources.items(items)))
                .writeTo(list ? Sinks.list("collected") : Sinks.observable(observable));
        member.getJet().newJob(pipeline).join();
        List<String> results = list ? new ArrayList<>(member.getList("collected")) : observed.join();
        double seconds = (System.nanoTime() - started) / 1e9;
        member.getList("collected").destroy();
        observable.destroy();
        Harness.check(
                true,
                results.equals(items.stream().map(item -> Echo.PREFIX + item).toList()));
        return seconds;
    }
}
