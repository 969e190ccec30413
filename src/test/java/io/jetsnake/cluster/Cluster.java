package io.jetsnake.cluster;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.jet.config.JobConfig;
import io.jetsnake.client.Loopback;
import io.jetsnake.support.Ports;
import io.jetsnake.support.Shell;
import io.jetsnake.support.Waiting;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** Members in their own JVMs on loopback, and a client. Their logs go to {@code target/members}. */
public final class Cluster implements AutoCloseable {
    public static final Path LIBRARY = Path.of("target/jetsnake.jar");

    /** Where the members get the library from. */
    public enum Layout {
        MEMBER_CLASS_PATH,
        /** The members have the official module instead, as Hazelcast's full distribution does. */
        JOB_JAR
    }

    private final Layout layout;
    private final Path directory;
    private final String name = UUID.randomUUID().toString();
    private final List<Integer> ports = Ports.free(4);
    private final List<Process> members = new ArrayList<>();
    private final List<String> options = new ArrayList<>();
    private List<String> wrapper = Stream.of(
                    System.getProperty("member.wrapper", "").split(" "))
            .filter(word -> !word.isEmpty())
            .toList();
    private HazelcastInstance client;

    /** The jars are copied into the directory, so that a member under another user can read them. */
    public Cluster(Layout layout, Path directory) throws IOException, URISyntaxException {
        this.layout = layout;
        this.directory = directory;
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
        Files.copy(jarOf(Hazelcast.class), directory.resolve("hazelcast.jar"));
        Files.copy(
                layout == Layout.JOB_JAR ? jarOf(com.hazelcast.jet.python.PythonTransforms.class) : LIBRARY,
                directory.resolve("extension.jar"));
        for (Class<?> type : List.of(MemberMain.class, Loopback.class, Ports.class)) {
            Path file = directory.resolve("classes/" + type.getName().replace('.', '/') + ".class");
            Files.createDirectories(file.getParent());
            try (InputStream in = type.getResourceAsStream(type.getSimpleName() + ".class")) {
                Files.copy(in, file);
            }
        }
        Files.setPosixFilePermissions(Files.createDirectory(temporary()), PosixFilePermissions.fromString("rwxrwxrwx"));
    }

    /** JVM options for the members that start from now on. */
    public Cluster with(String... jvmOptions) {
        options.addAll(List.of(jvmOptions));
        return this;
    }

    /** A command that runs the members' {@code java}, such as {@code env NAME=value}. */
    public Cluster wrappedIn(String... command) {
        wrapper = List.of(command);
        return this;
    }

    public Cluster start(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            addMember();
        }
        return this;
    }

    public void addMember() throws IOException {
        List<String> command = new ArrayList<>(wrapper);
        command.add(System.getProperty("java.home") + "/bin/java");
        command.addAll(javaArguments(members.size()));
        members.add(new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log(members.size()).toFile())
                .start());
        awaitSize(members.stream().filter(Process::isAlive).count());
    }

    List<String> javaArguments(int index) {
        List<String> arguments = new ArrayList<>(List.of("-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
        arguments.addAll(options);
        arguments.addAll(List.of("-Djava.io.tmpdir=" + temporary(), "-cp", "classes:hazelcast.jar:extension.jar"));
        arguments.addAll(
                List.of(MemberMain.class.getName(), name, ports.get(index).toString()));
        ports.forEach(port -> arguments.add(port.toString()));
        return arguments;
    }

    void awaitSize(long size) {
        Waiting.await().until(() -> client().getCluster().getMembers().size() == size);
    }

    public HazelcastInstance client() {
        if (client == null) {
            client = HazelcastClient.newHazelcastClient(clientConfig(name, ports));
        }
        return client;
    }

    static ClientConfig clientConfig(String name, List<Integer> ports) {
        ClientConfig config = new ClientConfig().setClusterName(name);
        config.getNetworkConfig().getAutoDetectionConfig().setEnabled(false);
        ports.forEach(port -> config.getNetworkConfig().addAddress("127.0.0.1:" + port));
        config.getConnectionStrategyConfig()
                .getConnectionRetryConfig()
                .setInitialBackoffMillis(100)
                .setClusterConnectTimeoutMillis(90_000);
        return config;
    }

    public Path log(int index) throws IOException {
        return Files.createDirectories(Path.of("target/members")).resolve(name + "-" + index + ".log");
    }

    /** Ships the classes, and the library too unless the members have it. */
    public JobConfig jobConfig(Class<?>... classes) {
        JobConfig config = new JobConfig().addClass(classes);
        return layout == Layout.JOB_JAR ? config.addJar(LIBRARY.toFile()) : config;
    }

    public String name() {
        return name;
    }

    public int port(int index) {
        return ports.get(index);
    }

    /** Such as STOP. */
    void signal(int index, String name) throws Exception {
        Shell.run("bash", "-c", "kill -" + name + " " + member(index).pid()).output();
    }

    public Process member(int index) {
        return members.get(index);
    }

    /** The members' {@code java.io.tmpdir}. */
    public Path temporary() {
        return directory.resolve("tmp");
    }

    /** The pids of everything that the members have started. */
    public List<String> processes() {
        return members.stream()
                .flatMap(Process::descendants)
                .map(process -> Long.toString(process.pid()))
                .toList();
    }

    public List<ProcessHandle> workers() {
        return members.stream()
                .flatMap(Process::descendants)
                .filter(process -> process.info().commandLine().orElse("").contains("_launch.py worker"))
                .toList();
    }

    /** Counts the first member's class loaders, threads and descriptors, after a full collection. */
    Map<String, Object> census() throws IOException, InterruptedException {
        members.get(0).getOutputStream().write('\n');
        members.get(0).getOutputStream().flush();
        return client().<Map<String, Object>>getQueue(MemberMain.CENSUS).poll(60, SECONDS);
    }

    /** On two cores, the JDK runs each of Hazelcast's asynchronous call-backs in a short-lived, unnamed thread. */
    static boolean hasPassingThread(Map<String, Object> census) {
        return census.get("threads").toString().matches(".*Thread-\\d.*");
    }

    /** Of the first member, after a full collection. */
    long usedHeap() throws IOException, InterruptedException {
        return (Long) census().get("heap");
    }

    @Override
    public void close() throws InterruptedException {
        if (client != null) {
            client.shutdown();
        }
        List<String> children = processes();
        for (Process member : members) {
            member.destroyForcibly().waitFor(30, SECONDS);
        }
        Waiting.untilEnded(children);
    }

    private static Path jarOf(Class<?> type) throws URISyntaxException {
        return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }
}
