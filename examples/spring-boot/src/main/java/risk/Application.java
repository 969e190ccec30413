package risk;

import io.jetsnake.PythonService;
import io.jetsnake.PythonServiceConfig;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
public class Application {
    public record Payment(String card, double amount) {}

    @Bean
    PythonService<Double> scorer() {
        PythonServiceConfig config =
                new PythonServiceConfig().setHandlerFile("classpath:risk.py").setWorkers(1, 4);
        return PythonService.start(config, Double.class);
    }

    @Bean
    ApplicationRunner demo(PythonService<Double> scorer) {
        return arguments -> System.out.println("The risk is " + scorer.call(new Payment("A", 250)));
    }

    public static void main(String[] arguments) {
        SpringApplication.run(Application.class, arguments).close();
    }
}
