package payments;

import java.io.Serializable;

public record Score(String card, double amount, double usual, double risk, String model) implements Serializable {
    public String describe() {
        return card + " paid " + amount + " (usually " + usual + "): risk " + risk + " by " + model;
    }
}
