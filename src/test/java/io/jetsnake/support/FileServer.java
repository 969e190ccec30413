package io.jetsnake.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A package index and file server on loopback, which records what it is asked for. */
public final class FileServer implements AutoCloseable {
    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Map<String, byte[]> files = new ConcurrentHashMap<>();
    private final Map<String, CountDownLatch> gates = new ConcurrentHashMap<>();
    private final List<String> downloads = new CopyOnWriteArrayList<>();
    private volatile String lastAuthorization;

    public FileServer() {
        try {
            server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    public String url(String path) {
        return "http://127.0.0.1:" + server.getAddress().getPort() + path;
    }

    /** The first line of a requirements file that is to use this index. */
    public String indexOption() {
        return "--index-url " + url("/simple") + "\n";
    }

    public FileServer put(String path, String text) {
        files.put(path, text.getBytes(UTF_8));
        return this;
    }

    /** Adds a release of a package from {@link Wheels}, and returns the path of its wheel. */
    public String publish(String name, String version, String value) {
        String wheel = "/" + Wheels.fileName(name, version);
        files.put(wheel, Wheels.of(name, version, value));
        String page = "/simple/" + name + "/";
        put(
                page,
                new String(files.getOrDefault(page, new byte[0]), UTF_8) + "<a href=\"" + wheel + "\">"
                        + wheel.substring(1) + "</a>");
        return wheel;
    }

    /** Requests for the path wait until the latch is counted down. */
    public CountDownLatch hold(String path) {
        return gates.computeIfAbsent(path, key -> new CountDownLatch(1));
    }

    public long downloadsOf(String path) {
        return downloads.stream().filter(path::equals).count();
    }

    public String lastAuthorization() {
        return lastAuthorization;
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            String path = exchange.getRequestURI().getPath();
            byte[] body = files.get(path);
            lastAuthorization = exchange.getRequestHeaders().getFirst("Authorization");
            exchange.getResponseHeaders().add("Content-Type", path.endsWith("/") ? "text/html" : "application/zip");
            exchange.getResponseHeaders().add("Cache-Control", "no-store");
            if (body == null || exchange.getRequestMethod().equals("HEAD")) {
                exchange.sendResponseHeaders(body == null ? 404 : 200, -1);
                return;
            }
            downloads.add(path);
            gates.getOrDefault(path, new CountDownLatch(0)).await();
            exchange.sendResponseHeaders(200, body.length + (path.contains("truncated") ? 1 : 0));
            exchange.getResponseBody().write(body);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
