package io.jetsnake.internal.state;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** What {@code model.py} must give, one item and one timer at a time, with no batches and no faults. */
final class Reference {
    static final Set<String> POISONS = Set.of("raise", "crash", "mistyped", "unpicklable");

    private record Timer(long due, long time, String name) {}

    private static final Comparator<Timer> ORDER =
            Comparator.comparingLong(Timer::due).thenComparingLong(Timer::time).thenComparing(Timer::name);

    private static final class Account {
        Long total;
        long lastSeen = Long.MIN_VALUE;
        Long later;
        final TreeSet<Timer> timers = new TreeSet<>(ORDER);

        long add(long amount) {
            total = (total == null ? 0 : total) + amount;
            return total;
        }

        int timerCount() {
            return timers.size() + (later == null ? 0 : 1);
        }

        void set(long time, String name, long passed) {
            timers.removeIf(timer -> timer.name.equals(name) && (!name.isEmpty() || timer.time == time));
            timers.add(new Timer(Math.max(time, passed + 1), time, name));
        }
    }

    /** Each is "key what @timestamp". */
    final List<String> outputs = new ArrayList<>();

    private final Map<String, Account> accounts = new TreeMap<>();
    private final boolean flat;
    private final boolean dropsLate;
    private final long timeToLive;
    private long watermark = Long.MIN_VALUE;
    private long now;

    Reference(boolean flat, boolean dropsLate, long timeToLive) {
        this.flat = flat;
        this.dropsLate = dropsLate;
        this.timeToLive = timeToLive;
    }

    void item(String key, long amount, String action, String name, long timestamp) {
        if (dropsLate && timestamp < watermark) {
            return;
        }
        Account account = accounts.computeIfAbsent(key, any -> new Account());
        expire(account, timestamp);
        account.lastSeen = Math.max(account.lastSeen, Math.max(timestamp, watermark));
        if (POISONS.contains(action) || action.equals("unsendable")) {
            outputs.add(key + " failed @" + timestamp);
            return;
        }
        long total = account.add(amount);
        account.set(timestamp + 20, "gap", watermark);
        switch (action) {
            case "timer" -> account.set(timestamp + amount, name == null ? "" : name, watermark);
            case "later" -> account.later = now + 4;
            case "cancel" -> account.timers.removeIf(timer -> timer.name.equals("gap"));
            case "clear" -> {
                account.total = null;
                account.later = null;
                account.timers.clear();
            }
            default -> {}
        }
        outputs.addAll(Collections.nCopies(
                flat ? 1 + (int) amount % 2 : 1, key + " " + total + " " + account.timerCount() + " @" + timestamp));
    }

    void watermark(long next) {
        watermark = next;
        accounts.forEach((key, account) -> {
            while (!account.timers.isEmpty() && account.timers.first().due <= watermark) {
                fire(key, account, account.timers.pollFirst());
            }
            expire(account, watermark);
        });
    }

    void clock(long next) {
        now = next;
        accounts.forEach((key, account) -> {
            if (account.later != null && account.later <= now) {
                account.later = null;
                outputs.add(key + " later " + account.add(1000) + " @" + watermark);
                expire(account, watermark);
            }
        });
    }

    long keys() {
        return accounts.values().stream()
                .filter(account -> account.total != null || account.timerCount() > 0)
                .count();
    }

    long timers() {
        return accounts.values().stream().mapToLong(Account::timerCount).sum();
    }

    private void fire(String key, Account account, Timer timer) {
        if (POISONS.contains(timer.name)) {
            outputs.add("timer failed @" + timer.due);
            return;
        }
        long total = account.add(1000);
        if (timer.name.equals("gap") && total % 3 == 0) {
            account.total = null;
        }
        if (timer.name.isEmpty() && total % 50 != 0 && watermark != Long.MAX_VALUE) {
            account.add(1);
            account.set(timer.time + 1, "", timer.due);
        }
        outputs.add(key + " " + (timer.name.isEmpty() ? "None" : timer.name) + " " + total + " @" + timer.due);
    }

    private void expire(Account account, long time) {
        if (timeToLive > 0 && account.timerCount() == 0 && account.lastSeen + timeToLive < time) {
            account.total = null;
        }
    }
}
