package io.jetsnake.internal.control;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.query.Predicates;
import io.jetsnake.internal.Deadline;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Where a job's stages tell what they print and do, and where clients ask them for more. It outlasts the job, so that a
 * failure can be read up on, and every entry expires. Values are arrays of strings. A source is one execution of one
 * stage on one member. After the job's id and a slash, the keys are:
 *
 * <ul>
 *   <li>{@code log/SOURCE/NUMBER}: the member and the stage; then from the line with that number on, each line's time,
 *       level, process and text
 *   <li>{@code stage/SOURCE}: the member, the stage, and what its set-up is doing, which is empty once it has started
 *   <li>{@code fault}: the time and the text of the job's latest fault
 *   <li>{@code ask/stacks}, {@code ask/profile}: an id, and the milliseconds to profile for
 *   <li>{@code answer/ID/SOURCE}: for each process its name, a text, the number of its profile's rows, and of each row
 *       the function, own seconds and total seconds
 * </ul>
 */
public final class DiagnosticsStore {
    public static final String LOG = "log/";
    public static final String STAGE = "stage/";
    public static final String FAULT = "fault";
    public static final String STACKS = "ask/stacks";
    public static final String PROFILE = "ask/profile";
    public static final String ANSWER = "answer/";

    /** The prefix keeps the cluster's default map configuration, with its stores and evictions, away from it. */
    private static final String MAP = "__jet.jetsnake.watch.1";

    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private final HazelcastInstance hazelcast;
    private final String prefix;

    public DiagnosticsStore(HazelcastInstance hazelcast, String jobId) {
        this.hazelcast = hazelcast;
        this.prefix = jobId + "/";
    }

    /** As users write it. */
    public static String addressOf(HazelcastInstance member) {
        var address = member.getCluster().getLocalMember().getAddress();
        return address.getHost() + ":" + address.getPort();
    }

    public List<String> keysUnder(String start) {
        return map().keySet(Predicates.like("__key", prefix + start + "%")).stream()
                .map(key -> key.substring(prefix.length()))
                .toList();
    }

    /** By key. Those that have gone are left out. */
    public Map<String, String[]> getAll(Collection<String> keys) {
        Map<String, String[]> found = new TreeMap<>();
        map().getAll(keys.stream().map(this::whole).collect(Collectors.toSet()))
                .forEach((key, value) -> found.put(key.substring(prefix.length()), value));
        return found;
    }

    /** Returns false if the key is taken. */
    public boolean claim(String key, String[] value, Duration life) {
        return map().putIfAbsent(whole(key), value, life.toMillis(), MILLISECONDS) == null;
    }

    /** Like the methods that follow, it gives up after a moment, so that a cluster in trouble holds up no stage's end. */
    public void put(String key, List<String> value, Duration life) {
        await(map().setAsync(whole(key), value.toArray(String[]::new), life.toMillis(), MILLISECONDS));
    }

    public void remove(String key) {
        removeOfAnyJob(whole(key));
    }

    String @Nullable [] get(String key) {
        return await(map().getAsync(whole(key)));
    }

    void removeOfAnyJob(String wholeKey) {
        await(map().deleteAsync(wholeKey));
    }

    String whole(String key) {
        return prefix + key;
    }

    private IMap<String, String[]> map() {
        return hazelcast.getMap(MAP);
    }

    private static <T> T await(CompletionStage<T> operation) {
        return Deadline.after(PATIENCE).await(operation.toCompletableFuture(), "reaching the cluster");
    }
}
