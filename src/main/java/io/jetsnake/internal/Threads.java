package io.jetsnake.internal;

/** Our threads are daemons that are named for their role. Whoever starts one sees to its end. */
public final class Threads {
    private Threads() {}

    public static Thread start(String role, Runnable task) {
        Thread thread = create(role, Thread.currentThread().getContextClassLoader(), task);
        thread.start();
        return thread;
    }

    public static Thread create(String role, ClassLoader classLoader, Runnable task) {
        Thread thread = new Thread(task, "jetsnake " + role);
        thread.setDaemon(true);
        thread.setContextClassLoader(classLoader);
        return thread;
    }
}
