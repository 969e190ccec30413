package payments;

import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import java.time.Instant;
import java.util.List;

/** Makes a payment for each argument of the form CARD=AMOUNT, and prints the score that {@link ScoreStream} gives it. */
public final class Pay {
    public static void main(String[] arguments) throws InterruptedException {
        HazelcastInstance hazelcast = Hazelcast.bootstrappedInstance();
        List<String> scores = hazelcast.getList("scores");
        for (String payment : arguments) {
            if (!payment.matches("[^=]+=[1-9]\\d*(\\.\\d+)?")) {
                throw new IllegalArgumentException(
                        "Give a card and an amount of 1 or more, as in A=20, not " + payment);
            }
            String[] parts = payment.split("=");
            int before = scores.size();
            hazelcast.getMap("payments").set(parts[0], Double.valueOf(parts[1]));

            Instant deadline = Instant.now().plusSeconds(60);
            while (scores.size() == before) {
                if (Instant.now().isAfter(deadline)) {
                    throw new IllegalStateException("No score has come. See whether 'jetsnake jobs --all' shows why");
                }
                Thread.sleep(20);
            }
            System.out.println(scores.get(before));
        }
    }
}
