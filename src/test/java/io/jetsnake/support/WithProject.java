package io.jetsnake.support;

import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test an empty project. */
public abstract class WithProject {
    @TempDir
    protected Path temporary;

    protected Project project;

    @BeforeEach
    final void createProject() {
        project = new Project(temporary);
    }
}
