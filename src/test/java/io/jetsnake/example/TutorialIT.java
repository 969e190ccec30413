package io.jetsnake.example;

import static org.assertj.core.api.Assertions.assertThat;

import io.jetsnake.support.Broker;
import io.jetsnake.support.Page;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the pages that come with a project to copy. */
@Tag("slow")
class TutorialIT {
    @TempDir
    Path home;

    @Test
    void theTutorialAndThenTheKafkaPagePrintWhatTheyShow() throws Exception {
        try (Terminal terminal = new Terminal("tutorial", home)) {
            terminal.follow(Page.of("tutorial.md"));
            assertThat(home.resolve("project/target/surefire-reports/payments.ScoreBatchTest.txt"))
                    .content()
                    .contains("Tests run: 1, Failures: 0, Errors: 0");
            followKafkaPage(terminal);
        }
    }

    @Test
    void theSpringBootApplicationPrintsWhatItsPageShows() throws Exception {
        try (Terminal terminal = new Terminal("spring-boot", home)) {
            terminal.follow(Page.of("java/spring-boot.md"));
        }
    }

    /** Kafka's clients stand in for its command-line tools. */
    private void followKafkaPage(Terminal terminal) throws Exception {
        Page page = Page.of("java/kafka.md");
        // The tutorial has replaced the project's model.
        Files.write(
                home.resolve("project/scorer/model.json"),
                Files.readAllBytes(Path.of("examples/tutorial/scorer/model.json")));
        try (Broker broker = new Broker(Files.createDirectory(home.resolve("broker")))) {
            broker.createTopic("amounts", 1);
            broker.createTopic("scores", 1);
            try (var producer = new KafkaProducer<String, String>(broker.client())) {
                List.of("20", "30", "100")
                        .forEach(amount -> producer.send(new ProducerRecord<>("amounts", "A", amount)));
            }
            terminal.replace("localhost:9092", broker.address());
            terminal.follow(page.blocks("shellsession").get(0));
            assertThat(broker.committed("scores", 3))
                    .isEqualTo(page.blocks("text").get(0).lines().toList());
            terminal.follow(page.blocks("shellsession").get(1));
        }
    }
}
