package io.jetsnake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.jet.JetException;
import io.jetsnake.support.Jobs;
import io.jetsnake.support.Waiting;
import io.jetsnake.support.WithProject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.AbstractList;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No Hazelcast instance is involved. */
class ServiceTest extends WithProject {
    /** Writes down each batch. The item "wait" holds its worker until there is a file {@code go}. */
    private static final String MOODY = """
            import jetsnake, os, time
            print(os.getpid(), file=open('$OUT/pids', 'a'), flush=True)
            def transform_list(items):
                print(*items, file=open('$OUT/batches', 'a'), flush=True)
                while 'wait' in items and not os.path.exists('$OUT/go'):
                    time.sleep(0.01)
                if 'raise' in items:
                    raise KeyError('poison')
                if 'crash' in items:
                    os.abort()
                if 'hang' in items:
                    time.sleep(3600)
                if 'retry' in items:
                    raise jetsnake.Retry('down')
                if 'fatal' in items:
                    raise jetsnake.Fatal('no licence')
                return [object() if item == 'odd' else item.upper() for item in items]
            """;

    record Payment(String card, long cents) {}

    record Verdict(String card, boolean approved) {}

    @Test
    void aServiceRunsAWholeProjectAndLeavesNothing() {
        project.file("init.sh", "echo 500 > limit").file("cleanup.sh", "echo cleaned >> $OUT/end");
        var config = project.handler("""
                import jetsnake, os
                class transform_list:
                    def __init__(self):
                        print(os.getpid(), os.getcwd(), sep='\\n', file=open('$OUT/facts', 'a'), flush=True)
                    def __call__(self, payments):
                        jetsnake.context().counter('payments').increment(len(payments))
                        limit = int(open('limit').read()) * jetsnake.context().parameters['factor']
                        return [{'card': p['card'], 'approved': p['cents'] < limit} for p in payments]
                    def close(self):
                        print('closed', file=open('$OUT/end', 'a'), flush=True)
                """);
        var service = PythonService.start(config.setParameter("factor", 2), Verdict.class);
        try (service) {
            assertThat(service.call(new Payment("a", 999))).isEqualTo(new Verdict("a", true));
            assertThat(service.callAsync(new Payment("b", 1000)).join()).isEqualTo(new Verdict("b", false));
            assertThat(service.metrics())
                    .containsEntry("payments", 2L)
                    .containsEntry("pythonItems", 2L)
                    .containsEntry("pythonWorkers", 1L);
        }
        service.close();

        assertThat(project.evidence("end")).containsExactly("closed", "cleaned");
        assertThat(Waiting.isRunning(project.evidence("facts").get(0))).isFalse();
        assertThat(Path.of(project.evidence("facts").get(1))).doesNotExist();
        assertThatThrownBy(() -> service.call("late"))
                .isInstanceOf(RejectedExecutionException.class)
                .hasMessageContaining("closed");
    }

    @Test
    void callsThatWaitTogetherAreOneBatch() {
        try (var service = PythonService.start(
                project.handler(MOODY).setLingerTime(Duration.ofHours(1)).setMaxBatchSize(5), String.class)) {
            var calls =
                    Stream.of("a", "b", "c", "d", "e").map(service::callAsync).toList();
            assertThat(calls).map(CompletableFuture::join).containsExactly("A", "B", "C", "D", "E");
        }
        assertThat(project.evidence("batches")).containsExactly("a b c d e");
    }

    @ParameterizedTest
    @CsvSource({
        "raise, EXCEPTION, KeyError",
        "crash, CRASH, SIGABRT",
        "odd, INVALID_VALUE, object",
        "hang, TIMEOUT, call timeout"
    })
    void onePoisonAmongTwoThousandCallsFailsAlone(String poison, PythonError.Kind kind, String details) {
        var config = project.handler(MOODY).setWorkers(2, 2);
        try (var service = PythonService.start(
                poison.equals("hang")
                        ? config.setCallTimeout(Duration.ofSeconds(1)).setMaxRetries(1)
                        : config,
                String.class)) {
            List<String> items = IntStream.range(0, 2000)
                    .mapToObj(i -> i == 1234 ? poison : "item" + i)
                    .toList();
            var calls = items.parallelStream().map(service::callAsync).toList();

            assertThat(IntStream.range(0, 2000).filter(i -> i != 1234))
                    .allMatch(i -> calls.get(i).join().equals("ITEM" + i));
            assertThatThrownBy(calls.get(1234)::join)
                    .cause()
                    .isInstanceOfSatisfying(
                            PythonCallException.class,
                            failure -> assertThat(failure.error().kind()).isEqualTo(kind))
                    .hasMessageContaining(details);
            assertThat(service.call("after")).isEqualTo("AFTER");
        }
    }

    @Test
    void threadsThatWaitGetTheirOwnResultsThroughCrashesAndInterrupts() throws Exception {
        try (var service = PythonService.start(
                project.each("os.abort() if item == 777 else -item").setWorkers(2, 2), Integer.class)) {
            List<Integer> wrong = Jobs.newList();
            List<Thread> callers = IntStream.range(0, 3)
                    .mapToObj(caller -> new Thread(() -> {
                        for (int item = caller; item < 6000; item += 3) {
                            try {
                                if (item % 100 == 1) {
                                    Thread.currentThread().interrupt();
                                }
                                if (service.call(item) != -item) {
                                    wrong.add(item);
                                }
                            } catch (CancellationException interrupted) {
                                if (item % 100 != 1) {
                                    wrong.add(item);
                                }
                            } catch (RuntimeException e) {
                                wrong.add(item);
                            }
                            Thread.interrupted();
                        }
                    }))
                    .toList();
            callers.forEach(Thread::start);
            for (Thread caller : callers) {
                caller.join();
            }
            assertThat(wrong).containsExactly(777);
        }
    }

    @Test
    void noNumberOfBadItemsEndsTheServiceAndNeitherDoesABadInputFunction() {
        var config = project.handler(MOODY).setMaxConsecutiveFailures(1).setInputFn((String item) -> item.substring(1));
        try (var service = PythonService.start(config, String.class)) {
            service.call("xgood");
            for (int i = 0; i < 3; i++) {
                assertThatThrownBy(() -> service.call("xraise")).isInstanceOf(PythonCallException.class);
            }
            assertThatThrownBy(() -> service.call("")).isInstanceOf(StringIndexOutOfBoundsException.class);
            assertThat(service.call("xgood")).isEqualTo("GOOD");
        }
        assertThat(project.evidence("pids")).hasSize(1);
    }

    @Test
    void aFullQueueRefusesAtOnceAndCallsThatWereGivenUpMakeRoomAndNeverRun() throws Exception {
        try (var service = PythonService.start(project.handler(MOODY).setMaxQueuedCalls(2), String.class)) {
            var running = service.callAsync("wait");
            project.awaitEvidence("batches", 1);
            var cancelled = service.callAsync("cancelled");
            var kept = service.callAsync("kept");
            assertThat(service.callAsync("refused")).isCompletedExceptionally();
            assertThatThrownBy(() -> service.call("refused"))
                    .isInstanceOf(RejectedExecutionException.class)
                    .hasMessageContaining("setMaxQueuedCalls");

            cancelled.cancel(false);
            assertThatThrownBy(() -> service.call("late", Duration.ofMillis(10)))
                    .isInstanceOf(TimeoutException.class);
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> service.call("interrupted")).isInstanceOf(CancellationException.class);
            assertThat(Thread.interrupted()).isTrue();
            assertThatThrownBy(service.callAsync("late", Duration.ofMillis(10))::join)
                    .hasCauseInstanceOf(TimeoutException.class)
                    .hasMessageContaining("did not answer within");
            project.signal("go");
            assertThat(List.of(running.join(), kept.join())).containsExactly("WAIT", "KEPT");
        }
        assertThat(project.evidence("batches")).containsExactly("wait", "kept");
    }

    @Test
    void aWorkerThatIsKilledOrGivesUpIsReplacedAndABrokenImportFailsCallsOnlyWhileItLasts() {
        var config = project.handler("import os\nassert not os.path.exists('$OUT/broken'), 'no model'\n" + MOODY);
        try (var service = PythonService.start(config, String.class)) {
            Waiting.kill(project.evidence("pids").get(0));
            project.awaitEvidence("pids", 2);
            assertThat(service.call("a")).isEqualTo("A");

            project.signal("broken");
            assertThatThrownBy(() -> service.call("fatal"))
                    .isExactlyInstanceOf(JetException.class)
                    .hasMessageContaining("no licence");
            assertThatThrownBy(() -> service.call("b"))
                    .isExactlyInstanceOf(JetException.class)
                    .hasMessageContaining("no model");
            assertThat(project.out().resolve("broken").toFile().delete()).isTrue();
            Waiting.await().ignoreExceptions().until(() -> service.call("c").equals("C"));
        }
    }

    @Test
    void closingAnswersTheCallsUnderWayUnlessThatTakesTooLong() {
        var patient = PythonService.start(project.handler(MOODY), String.class);
        var calls = Stream.of("wait", "a").map(patient::callAsync).toList();
        var closing = CompletableFuture.runAsync(patient::close);
        Waiting.await().until(() -> patient.callAsync("b").isCompletedExceptionally());
        project.signal("go");
        closing.join();
        assertThat(calls).map(CompletableFuture::join).containsExactly("WAIT", "A");

        var hasty = PythonService.start(project.handler(MOODY).setCleanupTimeout(Duration.ofSeconds(1)), String.class);
        var hanging = hasty.callAsync("hang");
        hasty.close();
        assertThatThrownBy(hanging::join).hasMessageContaining("closed before this call had its answer");
        Waiting.untilEnded(project.evidence("pids"));
    }

    @Test
    void aCallThatHangsDoesNotKeepTheOtherWorkersFromClosingTheirHandlers() {
        var config = project.handler("""
        import time
        class transform_list:
            def __call__(self, items):
                print('called', file=open('$OUT/calls', 'a'), flush=True)
                time.sleep(3600)
            def close(self):
                time.sleep(0.2)
                print('closed', file=open('$OUT/end', 'a'), flush=True)
        """);
        try (var service =
                PythonService.start(config.setWorkers(2, 2).setCleanupTimeout(Duration.ofSeconds(3)), String.class)) {
            var hanging = service.callAsync("hang");
            project.awaitEvidence("calls", 1);
            hanging.cancel(false);
        }

        assertThat(project.evidence("end")).contains("closed");
    }

    @Test
    void anItemThatThrowsWhileItIsReadFailsAlone() {
        List<String> broken = new AbstractList<>() {
            @Override
            public String get(int index) {
                throw new ConcurrentModificationException();
            }

            @Override
            public int size() {
                return 1;
            }
        };
        try (var service =
                PythonService.start(project.each("len(item)").setLingerTime(Duration.ofMillis(100)), Integer.class)) {
            var calls = Stream.of(List.of("a"), broken, List.of("b", "c"))
                    .map(service::callAsync)
                    .toList();

            assertThat(List.of(calls.get(0).join(), calls.get(2).join())).containsExactly(1, 2);
            assertThatThrownBy(calls.get(1)::join)
                    .cause()
                    .isInstanceOf(PythonCallException.class)
                    .hasMessageContaining("ConcurrentModificationException");
        }
    }

    @Test
    void aCallThatIsGivenUpIsNotRepeatedAndOneThatIsLateAlreadyNeverRuns() {
        try (var service = PythonService.start(project.handler(MOODY), String.class)) {
            assertThatThrownBy(() -> service.call("late", Duration.ZERO)).isInstanceOf(TimeoutException.class);
            var repeated = service.callAsync("retry");
            assertThat(project.awaitEvidence("batches", 2)).containsOnly("retry");
            repeated.cancel(false);
            assertThat(service.call("a")).isEqualTo("A");
        }
    }

    @Test
    @Tag("slow")
    void aServiceGrowsPastAWorkerThatHangs() {
        try (var service = PythonService.start(project.handler(MOODY).setWorkers(1, 2), String.class)) {
            var held = service.callAsync("wait");
            project.awaitEvidence("batches", 1);
            assertThat(service.call("a")).isEqualTo("A");
            project.signal("go");
            assertThat(held.join()).isEqualTo("WAIT");
        }
    }

    @Test
    void aDependentActionMayCallTheServiceAndWait() {
        try (var service = PythonService.start(project.handler(MOODY), String.class)) {
            var calls = Stream.of("wait", "a", "b", "c")
                    .map(item -> service.callAsync(item).thenApply(result -> service.call(result + "x")))
                    .toList();
            project.signal("go");
            assertThat(calls).map(CompletableFuture::join).containsExactly("WAITX", "AX", "BX", "CX");
        }
    }

    @Test
    void aFailedStartOrCloseThrowsThePythonError() {
        project.file("cleanup.sh", "echo cleaned >> $OUT/end");
        assertThatThrownBy(() -> PythonService.start(project.handler("import no_such_model"), String.class))
                .isInstanceOf(JetException.class)
                .hasMessageContaining("no_such_model");
        var service = PythonService.start(project.handler("""
                class transform_list:
                    def __call__(self, items): return items
                    def close(self): raise OSError('disk full')
                """), String.class);
        assertThatThrownBy(service::close).isInstanceOf(JetException.class).hasMessageContaining("disk full");
        assertThat(project.evidence("end")).hasSize(2);
        assertThatThrownBy(() ->
                        PythonService.start(project.handler(MOODY).addLookupMap("stock", String.class), String.class))
                .hasMessageContaining("addLookupMap needs a cluster");
    }

    @Test
    @Tag("slow")
    void aServiceGrowsWhileCallsWait() {
        var config = project.each("__import__('time').sleep(0.02) or item").setWorkers(1, 4);
        try (var service = PythonService.start(config, Integer.class)) {
            Waiting.await().until(() -> {
                var calls = IntStream.range(0, 200).mapToObj(service::callAsync).toList();
                assertThat(calls)
                        .map(CompletableFuture::join)
                        .isEqualTo(IntStream.range(0, 200).boxed().toList());
                return service.metrics().get("pythonWorkers") == 4;
            });
        }
    }
}
