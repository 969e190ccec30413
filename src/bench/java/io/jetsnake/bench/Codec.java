package io.jetsnake.bench;

import io.jetsnake.internal.codec.PickleReader;
import io.jetsnake.internal.codec.PickleWriter;
import io.jetsnake.internal.wire.FrameType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import net.razorvine.pickle.Pickler;
import net.razorvine.pickle.Unpickler;

/** Whether our own pickle code earns its keep against the library that PySpark uses. */
final class Codec {
    private static final String OURS = "Jetsnake";
    private static final String LIBRARY = "net.razorvine:pickle";
    private static final int ITEMS = 1024;
    private static final int FRAME_HEADER = 5;

    private final PickleWriter writer = new PickleWriter();

    static void run() throws Exception {
        for (int size : new int[] {16, 1024}) {
            List<String> items = IntStream.range(0, ITEMS)
                    .mapToObj(i -> (1000 + i) + "x".repeat(size - 4))
                    .toList();
            int repeats = size == 16 ? 4000 : 500;
            Rounds<String, Double> rounds = Rounds.of(List.of(LIBRARY, OURS), contender -> {
                Codec codec = new Codec();
                long started = System.nanoTime();
                for (int i = 0; i < repeats; i++) {
                    Harness.check(items, contender.equals(OURS) ? codec.ours(items) : library(items));
                }
                return repeats * ITEMS * 1e3 / (System.nanoTime() - started);
            });
            rounds.print("Pickling and unpickling " + size + "-byte strings in Java, millions a second", rate -> rate);
            rounds.printRatio(OURS, LIBRARY, rate -> rate);
        }
    }

    private Object ours(List<String> items) {
        writer.begin();
        writer.beginList();
        items.forEach(item -> writer.string(item, Integer.MAX_VALUE));
        writer.endList();
        ByteBuffer frame = writer.finish(FrameType.BATCH);
        return PickleReader.read(frame.position(FRAME_HEADER));
    }

    private static Object library(List<String> items) throws IOException {
        return new Unpickler().loads(new Pickler(false).dumps(items));
    }
}
