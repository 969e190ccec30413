package io.jetsnake.internal.service;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.worker.CallbackServer;
import io.jetsnake.internal.worker.Callbacks;
import io.jetsnake.internal.worker.SchemaNegotiation;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** What the workers of a standalone service may ask: only what they have agreed on, since there is no cluster. */
final class LocalCallbacks implements Callbacks {
    private final Map<Object, Object> agreed = new ConcurrentHashMap<>();

    @Override
    public Object start(Deadline deadline, Executor background) {
        return Map.of();
    }

    @Override
    public byte[] call(String operation, byte[] argument) {
        return operation.equals("agree")
                ? SchemaNegotiation.answer(
                        argument,
                        (topic, proposal) -> proposal == null ? agreed.get(topic) : agreed.putIfAbsent(topic, proposal))
                : CallbackServer.failure("PythonService.start has no maps to read. Use PythonService.factory in a job");
    }

    @Override
    public void close() {}
}
