package io.jetsnake.bench;

import io.jetsnake.PythonService;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.client.records.Json;
import io.jetsnake.internal.Deadline;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;

/** {@link PythonService} against the same handler behind FastAPI on loopback, with one Python process each. */
final class Serving {
    private static final String SERVICE = "PythonService";
    private static final String SERVER = "FastAPI";
    private static final long NANOS = Long.getLong("seconds", 3) * 1_000_000_000;

    private record Outcome(double perSecond, double medianMicros, double p99Micros) {}

    /** One caller's connection. */
    private interface Caller extends AutoCloseable {
        String call(String item) throws IOException;

        @Override
        default void close() throws IOException {}
    }

    private Serving() {}

    static void run() throws Exception {
        compare("echo_strings", "0123456789abcdef", "echo-0123456789abcdef", 1);
        compare("forest", "5.1,3.5,1.4,0.2", "5.1,3.5,1.4,0.2 setosa", 1);
        compare("forest", "5.1,3.5,1.4,0.2", "5.1,3.5,1.4,0.2 setosa", 64);
    }

    private static void compare(String module, String item, String expected, int callers) throws Exception {
        var config = new PythonServiceConfig().setHandlerFile("src/bench/python/handlers/" + module + ".py");
        try (var service = PythonService.start(config, String.class);
                Rival server = new Rival("python", "model_server.py", module)) {
            int port = server.greeting().get("port").asInt();
            Rounds<String, Outcome> rounds = Rounds.of(
                    List.of(SERVICE, SERVER),
                    contender -> measure(
                            callers, item, expected, () -> contender.equals(SERVICE) ? service::call : new Http(port)));
            String title = module + " with " + callers + (callers == 1 ? " caller: " : " callers: ");
            rounds.print(title + "median round trip, microseconds", Outcome::medianMicros);
            rounds.printRatio(SERVER, SERVICE, Outcome::medianMicros);
            rounds.print(title + "p99, microseconds", Outcome::p99Micros);
            rounds.print(title + "calls a second", Outcome::perSecond);
            rounds.printRatio(SERVICE, SERVER, Outcome::perSecond);
        }
    }

    private static Outcome measure(int callers, String item, String expected, Callable<Caller> connect)
            throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(callers);
        try {
            long started = System.nanoTime();
            Callable<long[]> loop = () -> {
                LongStream.Builder trips = LongStream.builder();
                try (Caller caller = connect.call()) {
                    for (long sent; (sent = System.nanoTime()) - started < NANOS; trips.add(System.nanoTime() - sent)) {
                        Harness.check(expected, caller.call(item));
                    }
                }
                return trips.build().toArray();
            };
            List<Future<long[]>> done = threads.invokeAll(Collections.nCopies(callers, loop));
            double seconds = (System.nanoTime() - started) / 1e9;
            long[] trips = done.stream()
                    .map(Deadline::resultOf)
                    .flatMapToLong(LongStream::of)
                    .sorted()
                    .toArray();
            return new Outcome(
                    trips.length / seconds, trips[trips.length / 2] / 1e3, trips[(int) (trips.length * 0.99)] / 1e3);
        } finally {
            threads.shutdown();
        }
    }

    /** The JDK's own client, on a connection that is kept alive. */
    private record Http(int port) implements Caller {
        private static final HttpClient CLIENT = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .build();

        @Override
        public String call(String item) throws IOException {
            HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/"))
                    .header("Content-Type", "application/json")
                    .timeout(Duration.ofMinutes(1))
                    .POST(HttpRequest.BodyPublishers.ofByteArray(Json.MAPPER.writeValueAsBytes(Map.of("item", item))))
                    .build();
            try {
                return Json.MAPPER.readValue(
                        CLIENT.send(request, HttpResponse.BodyHandlers.ofByteArray())
                                .body(),
                        String.class);
            } catch (InterruptedException e) {
                throw new IOException(e);
            }
        }
    }
}
