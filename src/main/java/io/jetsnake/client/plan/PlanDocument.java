package io.jetsnake.client.plan;

import static java.util.Objects.requireNonNull;

import com.hazelcast.jet.config.ProcessingGuarantee;
import io.jetsnake.PythonServiceConfig;
import io.jetsnake.client.Configs;
import io.jetsnake.client.UsageException;
import io.jetsnake.client.member.Kafka;
import io.jetsnake.client.member.MapEntries;
import io.jetsnake.client.member.Watermarks;
import io.jetsnake.client.records.CsvFile;
import io.jetsnake.client.records.FileChunks;
import io.jetsnake.internal.checkpoint.CheckpointPaths;
import io.jetsnake.internal.checkpoint.Document;
import io.jetsnake.internal.checkpoint.Owner;
import io.jetsnake.internal.checkpoint.Remedies;
import io.jetsnake.internal.checkpoint.StartOptions;
import io.jetsnake.internal.codec.Pickled;
import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.jet.SavedStateSource;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads what {@code planning.py} sends: a pickle of plain values. */
public final class PlanDocument {
    /** A program under {@code jetsnake submit} may import another release than the command's. */
    private static final long FORMAT = 4;

    private final Map<?, ?> fields;

    PlanDocument(@Nullable Object fields) {
        this.fields = (Map<?, ?>) requireNonNull(fields);
    }

    public static Plan plan(byte[] pickle) {
        PlanDocument document = open(pickle);
        return new Plan(
                ((List<?>) document.get("nodes"))
                        .stream().map(PlanDocument::new).toList(),
                document.flag("has_batches"),
                document.flag("is_stream"),
                document.flag("is_ordered"));
    }

    /** From {@code checkpoints.py}. */
    public static Launch launch(byte[] pickle) {
        PlanDocument document = open(pickle);
        return new Launch(
                document.text("name"),
                ProcessingGuarantee.valueOf(document.text("guarantee")),
                (Long) document.get("interval"),
                document.flag("replaces"),
                new StartOptions(
                        document.root(),
                        document.flag("is_fresh"),
                        CheckpointPaths.checkedReference(document.text("from")),
                        (Long) document.get("number"),
                        document.texts("dropped"),
                        Remedies.PYTHON));
    }

    /** Checks a step's settings, and returns the module and the function of its handler, if it names one. */
    public static List<String> check(byte[] pickle) {
        PlanDocument document = open(pickle);
        document.config();
        if (!document.fields.containsKey("handler")) {
            return List.of();
        }
        PythonServiceConfig named =
                Configs.ofProject(document.text("handler_project"), document.text("handler"), "handler=");
        return List.of(requireNonNull(named.handlerModule()), named.handlerFunction());
    }

    /** What {@code updates.py} wants changed. The samples are as the handler is to get them. */
    public record Change(PythonServiceConfig config, List<?> samples) {}

    public static Change change(byte[] pickle) {
        PlanDocument document = open(pickle);
        String project = document.text("project");
        PythonServiceConfig config = document.flag("has_function")
                ? (project.isEmpty() ? new PythonServiceConfig() : new PythonServiceConfig().setBaseDir(project))
                        .setHandlerModule(StageSettings.STEPS)
                        .setHandlerFunction("Steps")
                : project.isEmpty()
                        ? new PythonServiceConfig()
                        : Configs.ofProject(project, document.text("handler"), "handler=");
        return new Change(document.applyTo(config), Pickles.elements(document.get("samples")));
    }

    private static PlanDocument open(byte[] pickle) {
        PlanDocument document = new PlanDocument(Pickles.read(pickle));
        if (!document.get("format").equals(FORMAT)) {
            throw new UsageException("the jetsnake package and its jars are from different releases. Install it again");
        }
        return document;
    }

    /** Null for a node that has nothing in a checkpoint, or whose vertex tells of that itself. */
    @Nullable
    Owner owner() {
        return fields.containsKey("owner")
                ? Owner.read(new Document(get("owner"))).withHashedMarks()
                : null;
    }

    Owner journal() {
        String map = text("map");
        String id = fields.get("source_id") instanceof String given ? given : "";
        return Owner.of(Owner.Kind.SOURCE, "read_journal(" + map + ")", id, Owner.JOURNAL + " of the map " + map);
    }

    SavedStateSource.Wanted savedState() {
        return new SavedStateSource.Wanted(
                root(), CheckpointPaths.checkedReference(text("from")), (Long) get("number"), text("step"));
    }

    private String root() {
        return text("root").isEmpty() ? "" : CheckpointPaths.checked(text("root"));
    }

    /** Offsets come as lists of a topic, a partition and an offset. */
    private static @Nullable Serializable startIn(@Nullable Object start) {
        if (!(start instanceof List<?> offsets)) {
            return (Serializable) start;
        }
        TreeMap<String, Map<Integer, Long>> byTopic = new TreeMap<>();
        for (Object each : offsets) {
            List<?> parts = (List<?>) each;
            byTopic.computeIfAbsent((String) parts.get(0), unused -> new TreeMap<>())
                    .put(Math.toIntExact((Long) parts.get(1)), (Long) parts.get(2));
        }
        return byTopic;
    }

    Watermarks.Factory watermarks() {
        return new Watermarks.Factory(text("source"), (Long) get("lag"), (Long) get("idle_timeout"), text("group"));
    }

    CsvFile.Factory csvFiles() {
        return new CsvFile.Factory(
                text("directory"),
                text("prefix"),
                text("extension"),
                texts("columns"),
                text("delimiter").charAt(0),
                flag("formula_guard"));
    }

    FileChunks.Factory files() {
        return new FileChunks.Factory(
                text("path"),
                text("glob"),
                text("file_format"),
                text("encoding"),
                text("delimiter"),
                flag("quotes"),
                count("skip_lines"),
                flag("every_member"),
                count("max_rows"),
                count("max_bytes"),
                true);
    }

    Kafka.Topics topics() {
        Map<String, String> properties = new TreeMap<>();
        ((Map<?, ?>) get("properties")).forEach((name, value) -> properties.put((String) name, (String) value));
        return new Kafka.Topics(
                text("metadata_key"),
                texts("topics"),
                properties,
                flag("from_oldest"),
                flag("heartbeats"),
                fields.containsKey("values_only"),
                startIn(fields.get("start")));
    }

    PythonServiceConfig stepsConfig() {
        PythonServiceConfig config =
                config().setHandlerModule(StageSettings.STEPS).setHandlerFunction("Steps");
        if (fields.get("time_to_live") instanceof Long millis) {
            config.setStateTimeToLive(Duration.ofMillis(millis));
        }
        if (fields.get("max_state_size") instanceof Long bytes) {
            config.setMaxStateSize(bytes);
        }
        return flag("takes_entries") ? config.setInputFn(MapEntries.forPython()) : config;
    }

    private PythonServiceConfig config() {
        return applyTo(new PythonServiceConfig().setBaseDir(text("project")));
    }

    private PythonServiceConfig applyTo(PythonServiceConfig config) {
        (fields.get("parameters") instanceof Map<?, ?> given ? given : Map.of())
                .forEach((name, value) -> config.setParameter((String) name, new Pickled((byte[]) value)));
        ((Map<?, ?>) get("settings"))
                .forEach((keyword, value) -> Configs.apply(
                        config,
                        Setting.offered().stream()
                                .filter(setting -> setting.keyword().equals(keyword))
                                .findAny()
                                .orElseThrow(),
                        value));
        return config;
    }

    List<String> texts(String name) {
        return ((List<?>) get(name)).stream().map(String.class::cast).toList();
    }

    int count(String name) {
        return Math.toIntExact(((Number) get(name)).longValue());
    }

    String text(String name) {
        return (String) get(name);
    }

    boolean flag(String name) {
        return (Boolean) get(name);
    }

    Object get(String name) {
        return requireNonNull(fields.get(name), name);
    }
}
