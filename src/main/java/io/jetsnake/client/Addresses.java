package io.jetsnake.client;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Members' addresses as people write them. */
public final class Addresses {
    public static final String LOCAL_MEMBER = Loopback.ADDRESS + ":5701";

    private static final Pattern ADDRESS = Pattern.compile("(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?");

    private Addresses() {}

    /** With the default port if it has none, or Hazelcast would try several. */
    public static String checked(String address) {
        Matcher parts = ADDRESS.matcher(address.strip());
        int port = !parts.matches() ? 0 : parts.group(1) == null ? 5701 : Integer.parseInt(parts.group(1));
        if (port < 1 || port > 65_535) {
            throw new UsageException("'" + address + "' is not an address such as " + LOCAL_MEMBER);
        }
        return parts.group(1) == null ? address.strip() + ":" + port : address.strip();
    }
}
