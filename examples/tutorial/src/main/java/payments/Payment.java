package payments;

import java.io.Serializable;

public record Payment(String card, double amount) implements Serializable {}
