package io.jetsnake.internal.worker;

import java.util.List;

/** Items as they were offered, and the handler's result for each. */
public record Answer(List<Object> items, List<?> results) {}
