package io.jetsnake;

/**
 * For code that gets its config from a library built on {@code hazelcast-jet-python}. No other class of ours needs that
 * module on the class path.
 *
 * <pre>{@code
 * var official = new com.hazelcast.jet.python.PythonServiceConfig().setHandlerFile("handler.py");
 * PythonServiceConfig converted = OfficialConfigAdapter.convert(official);
 * }</pre>
 *
 * <p>Choose it only if you cannot change that code. Otherwise change the import, since the setters have the same names.
 */
public final class OfficialConfigAdapter {
    private OfficialConfigAdapter() {}

    /** A new config with the same settings. The channel function has no counterpart, and is left behind. */
    public static PythonServiceConfig convert(com.hazelcast.jet.python.PythonServiceConfig official) {
        PythonServiceConfig config = new PythonServiceConfig().setHandlerFunction(official.handlerFunction());
        if (official.handlerFile() != null) {
            return config.setHandlerFile(official.handlerFile().getPath());
        }
        if (official.baseDir() != null) {
            config.setBaseDir(official.baseDir().getPath());
        }
        if (official.handlerModule() != null) {
            config.setHandlerModule(official.handlerModule());
        }
        return config;
    }
}
