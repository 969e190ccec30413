package io.jetsnake;

/** Format 1: a mark on a stage with dead letters, under the name that a nested class had. */
enum PythonResult$Wrapper {
    INSTANCE
}
