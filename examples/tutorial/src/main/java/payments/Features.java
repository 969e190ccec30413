package payments;

import java.io.Serializable;

public record Features(String card, double amount, double usual) implements Serializable {}
