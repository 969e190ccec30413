package io.jetsnake.internal.process;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A program to run, with no shell in between.
 *
 * @param variables changes to the member's environment; a null value removes the variable
 */
public record Command(List<String> arguments, Path directory, Map<String, String> variables) {}
