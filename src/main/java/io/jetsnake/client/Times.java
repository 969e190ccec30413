package io.jetsnake.client;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;

/** Times for people, in this machine's zone. */
public final class Times {
    private static final DateTimeFormatter TO_SECONDS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");
    private static final DateTimeFormatter TO_MILLIS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS");

    private Times() {}

    public static String withSeconds(Instant time) {
        return TO_SECONDS.format(time.atZone(ZoneId.systemDefault()));
    }

    static String withMillis(Instant time) {
        return TO_MILLIS.format(time.atZone(ZoneId.systemDefault()));
    }
}
