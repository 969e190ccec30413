package io.jetsnake.bench;

import com.hazelcast.core.HazelcastInstance;

/** Time from building a pipeline, which is when Jetsnake packs the project, to its first result. */
final class Start extends Harness {
    private final String input;
    private final String expected;
    private final long created = System.nanoTime();
    private long answered;

    Start(String input, String expected) {
        super(1);
        this.input = input;
        this.expected = expected;
    }

    static void run(HazelcastInstance member) throws Exception {
        Rounds<Echo, Start> rounds = Rounds.of(Echo.ALL, contender -> {
            Start trial = new Start("first", Echo.PREFIX + "first");
            trial.run(member, contender::after);
            return trial;
        });
        rounds.print("Submission to first result, s", Start::seconds);
        rounds.printRatio(Echo.OFFICIAL, Echo.JETSNAKE, Start::seconds);
    }

    double seconds() {
        return (answered - created) / 1e9;
    }

    @Override
    Object input(long index) {
        return input;
    }

    @Override
    void receive(long index, Object result) {
        answered = System.nanoTime();
        check(expected, result);
    }
}
