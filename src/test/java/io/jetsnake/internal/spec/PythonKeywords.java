package io.jetsnake.internal.spec;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;

/** Writes the table of settings as Python, whose type checkers cannot ask a JVM. */
final class PythonKeywords {
    static final Path FILE = Path.of("src/main/python/jetsnake/_driver/keywords.py");

    private static final String TEMPLATE = """
            \"""The keyword arguments of a step. ``SettingTest`` writes this file from the Java class ``Setting``.\"""

            from __future__ import annotations

            import os
            from datetime import timedelta
            from typing import Any, Literal, Mapping, NamedTuple, Sequence, TypedDict, Union

            PathLike = Union[str, os.PathLike[str]]


            class Settings(TypedDict, total=False):
                \"""What a step, or :func:`connect` for all steps, takes as keyword arguments. Times are in seconds.

                >>> settings = jetsnake.Settings(parallelism=2, call_timeout=60)
                >>> jet.items(1, 2).map(str, **settings).collect()
                ['1', '2']
                \"""

                parallelism: int
                project: PathLike
                handler: str
                requirements: Sequence[str]
            %s

            class Entry(NamedTuple):
                kind: str
                name: str
                setter: str
                default: int | None = None


            TABLE = {
            %s}
            """;

    private PythonKeywords() {}

    static String source() {
        return TEMPLATE.formatted(
                Setting.offered().stream()
                        .map(each -> "    " + each.keyword() + ": " + annotation(each.type()) + "\n")
                        .collect(joining()),
                Setting.offered().stream().map(PythonKeywords::entry).collect(joining()));
    }

    private static String entry(Setting<?> setting) {
        return "    \"%s\": Entry(\"%s\", \"%s\", \"%s\"%s),\n"
                .formatted(
                        setting.keyword(),
                        setting.type().kind(),
                        setting.name(),
                        setting.setter(),
                        setting.defaultValue() instanceof Number number ? ", " + number : "");
    }

    private static String annotation(ValueType<?> type) {
        return switch (type.kind()) {
            case COUNT, SIZE -> "int";
            case RANGE -> "int | tuple[int, int]";
            case TIME -> "float | timedelta";
            case SWITCH -> "bool";
            case TEXT -> "str";
            case PATH -> "PathLike";
            case CHOICE -> type.choices().stream().collect(joining("\", \"", "Literal[\"", "\"]"));
            case PARAMETERS -> "Mapping[str, Any]";
            case VARIABLES -> "Mapping[str, str]";
            case KEY_TYPES -> "Mapping[str, Literal[\"str\", \"int\", \"long\"]]";
            case FILES -> "Mapping[str, PathLike]";
            case PATHS -> "Sequence[PathLike]";
            case OBJECT -> throw new IllegalArgumentException("Python cannot give a Java object");
        };
    }
}
