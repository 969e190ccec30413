package io.jetsnake.cli.tune;

import io.jetsnake.PythonServiceConfig;
import io.jetsnake.cli.options.HandlerOptions;
import io.jetsnake.cli.options.InputOptions;
import io.jetsnake.cli.options.Units;
import io.jetsnake.cli.output.OutputFile;
import io.jetsnake.cli.output.Profile;
import io.jetsnake.client.Resources;
import io.jetsnake.client.RunFailedException;
import io.jetsnake.client.Session;
import io.jetsnake.client.UsageException;
import io.jetsnake.client.member.EachMember;
import io.jetsnake.client.records.Format;
import io.jetsnake.client.records.Json;
import io.jetsnake.internal.spec.Setting;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** The {@code tune} command. */
@Command(
        name = "tune",
        description = "Measures a handler on your records, and recommends a local parallelism and a batch size.")
public final class TuneCommand implements Callable<Integer> {
    private static final int MAX_RECORDS = 100_000;

    /** The trials that a search usually takes, among which the budget is shared. */
    private static final int USUAL_TRIALS = 12;

    private static final Duration MAX_WARM_UP = Duration.ofSeconds(8);

    /** The rest of the budget is for measuring the best setting and the defaults again. */
    private static final double SEARCH_SHARE = 0.8;

    private static final int CORES = Runtime.getRuntime().availableProcessors();

    @Parameters(paramLabel = "PROJECT_OR_FILE", description = HandlerOptions.PROJECT)
    private String project;

    @Mixin
    private InputOptions input;

    @Option(names = "--budget", paramLabel = "TIME", description = "For the measurements, after set-up. Default: 90s.")
    private Duration budget = Duration.ofSeconds(90);

    @Option(
            names = "--max-p99",
            paramLabel = "TIME",
            description = "Recommends only a setting with at most this latency.")
    private @Nullable Duration maxLatency;

    @Option(
            names = "--rate",
            paramLabel = "N",
            description =
                    "The items a second that a setting must keep up with, and at which latency is measured. Default: full load.")
    private @Nullable Double rate;

    @Option(
            names = "--max-memory",
            paramLabel = "SIZE",
            converter = Units.Size.class,
            description = "The same for the memory of all workers.")
    private @Nullable Long maxMemory;

    @Option(
            names = "--parallelism",
            split = ",",
            paramLabel = "N",
            description = "To try. Default: the cores, and powers of two up to four times that.")
    private List<Integer> parallelisms = new ArrayList<>();

    @Option(
            names = "--batch-size",
            split = ",",
            paramLabel = "N",
            converter = BatchSize.class,
            description = "Maximums to try. Default: none, and 1,4,16 and so on up to 16384.")
    private List<Integer> batchSizes = new ArrayList<>();

    @Option(names = "--exhaustive", description = "Tries every combination, in place of a search.")
    private boolean exhaustive;

    @Option(names = "--repeats", paramLabel = "N", description = "Of each setting. Default: 3.")
    private int repeats = 3;

    @Option(names = "--report", paramLabel = "FILE.html", description = "Also writes a page with charts.")
    private @Nullable Path page;

    @Option(names = "--json", description = "Prints JSON, for scripts.")
    private boolean json;

    @Option(names = "--profile", description = "Also shows where the handler spends its time, in a run of its own.")
    private boolean profile;

    @Mixin
    private HandlerOptions handler;

    @Override
    public Integer call() throws Exception {
        PythonServiceConfig config = handler.toConfig(project);
        List<Integer> workers = candidates(
                parallelisms,
                IntStream.concat(IntStream.of(CORES), IntStream.iterate(1, n -> n <= 4 * CORES, n -> 2 * n)));
        List<Integer> sizes =
                candidates(batchSizes, IntStream.of(1, 4, 16, 64, 256, 1024, 4096, 16384, Candidate.NO_MAXIMUM));
        if (repeats < 1 || workers.get(0) < 1 || sizes.get(0) < 1) {
            throw new UsageException("--repeats, --parallelism and --batch-size must be at least 1");
        }
        if (handler.valueOf(Setting.MAX_BATCH_SIZE) != null) {
            throw new UsageException("tune chooses the batch size. List the ones to try with --batch-size");
        }
        if (handler.valueOf(Setting.WORKERS) != null) {
            throw new UsageException("tune measures fixed numbers of workers. List the ones to try with --parallelism");
        }
        if (rate != null && !(rate > 0 && Double.isFinite(rate))) {
            throw new UsageException("--rate must be a positive number");
        }
        List<Object> records = input.firstRecords(MAX_RECORDS);
        // A slow handler gets through only some, and files are often sorted.
        Collections.shuffle(records, new Random(0));
        try (Resources resources = new Resources()) {
            OutputFile html = page == null ? null : OutputFile.open(page, resources);
            Session session = Session.embedded(resources);
            session.run(EachMember.start(config)).join();
            Report report = tune(session, config, records, workers, sizes);
            System.out.print(
                    json
                            ? Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(report.asJson()) + "\n"
                            : report.asText());
            if (html != null) {
                html.writer().write(HtmlReport.of(report));
                html.commit();
            }
            if (report.advice() == null) {
                throw new RunFailedException("no setting is within the bounds");
            }
        }
        return 0;
    }

    private Report tune(
            Session session,
            PythonServiceConfig config,
            List<Object> records,
            List<Integer> workers,
            List<Integer> sizes)
            throws Exception {
        long warmUp = Math.min(budget.toNanos() / 5, MAX_WARM_UP.toNanos());
        Duration rest = budget.minusNanos(warmUp);
        // A trial is a warm-up and the repeats, and as much again for starting and stopping its workers.
        Duration window = rest.dividedBy(
                (exhaustive ? (long) Math.ceil(workers.size() * sizes.size() / SEARCH_SHARE) : USUAL_TRIALS)
                        * ((rate == null ? 1 : 2) * repeats + 1)
                        * 2);
        double load = rate == null ? 0 : rate;
        Trial trial = new Trial(session, records, input.format() == Format.LINES, window, repeats, load);
        long started = System.nanoTime();

        Bounds bounds = new Bounds(
                maxLatency == null ? Double.POSITIVE_INFINITY : maxLatency.toNanos() / 1e6,
                maxMemory == null ? Double.POSITIVE_INFINITY : maxMemory / (double) (1 << 20),
                load);
        Candidate baseline = new Candidate(
                Collections.min(workers, Comparator.comparingInt(count -> Math.abs(count - CORES))),
                Collections.max(sizes));
        // Otherwise the first setting would pay for the JVM's compiling, which takes seconds however short a trial is.
        new Trial(session, records, trial.text(), budget, 1, 0)
                .run(config, baseline, () -> System.nanoTime() - started > warmUp);
        Search search = new Search(workers, sizes, baseline, bounds, (setting, confirming) -> {
            double share = confirming || setting.equals(baseline) ? 1 : SEARCH_SHARE;
            Optional<Measurement> result =
                    trial.run(config, setting, () -> System.nanoTime() - started > warmUp + share * rest.toNanos());
            result.ifPresent(measured -> System.err.println(setting.asFlags() + (confirming ? ", again: " : ": ")
                    + Spread.rounded(measured.rate()) + " items a second"));
            return result;
        });
        if (exhaustive) {
            search.exhaustive();
        } else {
            search.guided();
        }
        if (search.measurements().isEmpty()) {
            throw new RunFailedException("the time ran out before one setting was measured. Raise --budget");
        }
        Advice advice = search.advice().orElse(null);
        List<Profile.Line> lines = List.of();
        if (profile && advice != null) {
            Profile profiled = new Profile(session, config);
            long again = System.nanoTime();
            trial.run(config, advice.recommended().setting(), () -> System.nanoTime() - again > budget.toNanos());
            lines = profiled.lines();
        }
        String name = config.handlerModule() + ":" + config.handlerFunction();
        return new Report(name, CORES, repeats, bounds, search.ranOutOfTime(), search.measurements(), advice, lines);
    }

    private static List<Integer> candidates(List<Integer> given, IntStream defaults) {
        return (given.isEmpty() ? defaults.boxed() : given.stream())
                .distinct()
                .sorted()
                .toList();
    }

    static final class BatchSize implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            if (!text.matches("none|[+-]?\\d{1,10}")) {
                throw new TypeConversionException("'" + text + "' is neither a number nor 'none'");
            }
            return text.equals("none") ? Candidate.NO_MAXIMUM : Integer.parseInt(text);
        }
    }
}
