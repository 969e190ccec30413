package io.jetsnake.internal.s3;

import io.jetsnake.internal.checkpoint.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Objects under a prefix. The SDK finds the region, the credentials and the endpoint where it does for any program. */
public final class S3Store implements Store {
    private static final int PRECONDITION_FAILED = 412;

    /** Another conditional write to the key is under way, which may yet fail. */
    private static final int CONFLICT = 409;

    private static final int MAX_CONFLICTS = 20;

    private final S3Client client;
    private final String bucket;
    private final String prefix;

    private volatile boolean isProven;

    /** @param location {@code s3://BUCKET/PREFIX} */
    public S3Store(String location) {
        String[] parts = location.substring("s3://".length()).split("/", 2);
        this.bucket = parts[0];
        this.prefix = parts.length == 1 ? "" : parts[1] + "/";
        // Servers other than Amazon's have no host name for each bucket, and may lack its checksums. Our files have
        // their own.
        boolean hasEndpoint = Stream.of(
                        System.getenv("AWS_ENDPOINT_URL"),
                        System.getenv("AWS_ENDPOINT_URL_S3"),
                        System.getProperty("aws.endpointUrl"),
                        System.getProperty("aws.endpointUrlS3"))
                .anyMatch(url -> url != null);
        this.client = S3Client.builder()
                .httpClientBuilder(UrlConnectionHttpClient.builder().socketTimeout(Duration.ofSeconds(30)))
                .forcePathStyle(hasEndpoint)
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .build();
    }

    @Override
    public byte @Nullable [] get(String name) throws IOException {
        return call(() -> {
            try {
                return client.getObjectAsBytes(get -> get.bucket(bucket).key(prefix + name))
                        .asByteArrayUnsafe();
            } catch (NoSuchKeyException e) {
                return null;
            }
        });
    }

    @Override
    public void put(String name, byte[] content) throws IOException {
        call(() -> client.putObject(put -> put.bucket(bucket).key(prefix + name), RequestBody.fromBytes(content)));
    }

    /** Some servers ignore the condition, and would let two jobs commit. So the first file is created twice. */
    @Override
    public boolean create(String name, byte[] content) throws IOException {
        boolean isCreated = call(() -> putIfAbsent(name, content));
        if (isCreated && !isProven && call(() -> putIfAbsent(name, content))) {
            throw new IOException("the server ignores If-None-Match, without which two jobs could both commit");
        }
        isProven = true;
        return isCreated;
    }

    @Override
    public List<String> list(String folder) throws IOException {
        String start = prefix + (folder.isEmpty() ? "" : folder + "/");
        return call(() -> {
            List<String> keys = new ArrayList<>();
            for (ListObjectsV2Response page : client.listObjectsV2Paginator(
                    list -> list.bucket(bucket).prefix(start).delimiter("/"))) {
                page.contents().forEach(object -> keys.add(object.key()));
                page.commonPrefixes().forEach(inner -> keys.add(inner.prefix().replaceFirst("/$", "")));
            }
            return keys.stream().map(key -> key.substring(start.length())).toList();
        });
    }

    @Override
    public void delete(String name) throws IOException {
        if (!(prefix + name).isEmpty()) {
            call(() -> client.deleteObject(delete -> delete.bucket(bucket).key(prefix + name)));
        }
    }

    @Override
    public void close() {
        client.close();
    }

    private boolean putIfAbsent(String name, byte[] content) {
        for (int conflicts = 0; ; conflicts++) {
            try {
                client.putObject(
                        put -> put.bucket(bucket).key(prefix + name).ifNoneMatch("*"), RequestBody.fromBytes(content));
                return true;
            } catch (S3Exception e) {
                if (e.statusCode() == PRECONDITION_FAILED) {
                    return false;
                }
                if (e.statusCode() != CONFLICT || conflicts == MAX_CONFLICTS) {
                    throw e;
                }
            }
        }
    }

    /** Without the SDK's exception as a cause, since other members lack its class. */
    private static <T extends @Nullable Object> T call(Supplier<T> request) throws IOException {
        try {
            return request.get();
        } catch (SdkException | UncheckedIOException e) {
            throw new IOException(e.getMessage());
        }
    }
}
