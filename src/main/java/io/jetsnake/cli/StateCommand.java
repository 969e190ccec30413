package io.jetsnake.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.hazelcast.core.HazelcastInstance;
import io.jetsnake.cli.options.JobOptions;
import io.jetsnake.cli.output.Table;
import io.jetsnake.client.KeyStates;
import io.jetsnake.client.Resources;
import io.jetsnake.client.UsageException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "state", description = "Prints one key's state in a running stream. It exits with 1 if there is none.")
final class StateCommand extends ClusterCommand {
    @Mixin
    private JobOptions job;

    @Parameters(index = "1", paramLabel = "KEY", description = "Text, unless --json says otherwise.")
    private String key;

    @Option(names = "--json", description = "The key is JSON, such as 42, or [\"a\", 1] for a tuple.")
    private boolean isJson;

    @Option(names = "--stage", paramLabel = "NAME", description = "Default: the job's only stateful stage.")
    private @Nullable String stage;

    @Override
    int run(Resources resources) throws Exception {
        Object wanted = isJson ? parsed() : key;
        HazelcastInstance hazelcast = cluster.connect(resources).hazelcast();
        String value = KeyStates.asText(hazelcast, job.find(hazelcast), stage, wanted);
        if (value == null) {
            System.err.println(Table.printable("The key " + key + " has no state."
                    + (isJson ? "" : " For a key that is no text, such as a number, add --json.")));
            return ExitCodes.FAILED;
        }
        System.out.println(Table.printable(value));
        return 0;
    }

    private Object parsed() {
        try {
            Object value = new ObjectMapper()
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readValue(key, Object.class);
            return Objects.requireNonNullElseGet(value, () -> {
                throw new UsageException("null is no key");
            });
        } catch (JsonProcessingException e) {
            throw new UsageException("the key is no JSON: " + e.getOriginalMessage());
        }
    }
}
