package io.jetsnake.internal.checkpoint;

/** The remedies for a refused start, in the words of the interface that has submitted the job. Jobs store these names. */
public enum Remedies {
    JAVA(
            "call drop(\"%s\") on the CheckpointConfig",
            "call setName(\"%s\") on that stage",
            "setFresh(true)",
            "startFrom(%s)",
            "setDirectory(\"memory\")",
            "setReplace(true)"),
    PYTHON(
            "start the job with drop=[\"%s\"]",
            "give that id=\"%s\"", "fresh=True", "from_checkpoint=%s", "checkpoint_dir=\"memory\"", "replace=True"),
    COMMAND_LINE(
            "say --fresh, which drops '%s' and all else",
            "name that '%s'",
            "--fresh",
            "a copy from 'jetsnake checkpoints copy --number %s' in the place of its folder",
            "JETSNAKE_CHECKPOINT_DIR=memory",
            "--replace");

    private final String drop;
    private final String name;
    private final String fresh;
    private final String from;
    private final String memory;
    private final String replace;

    Remedies(String drop, String name, String fresh, String from, String memory, String replace) {
        this.drop = drop;
        this.name = name;
        this.fresh = fresh;
        this.from = from;
        this.memory = memory;
        this.replace = replace;
    }

    public String drop(String label) {
        return drop.replace("%s", label);
    }

    public String name(String label) {
        return name.replace("%s", label);
    }

    public String fresh() {
        return fresh;
    }

    public String from(String checkpoint) {
        return from.replace("%s", checkpoint);
    }

    public String memory() {
        return memory;
    }

    public String replace() {
        return replace;
    }
}
