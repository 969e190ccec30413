/**
 * Python stages for Hazelcast Jet pipelines. This package and {@link io.jetsnake.kafka} are all of the Java API.
 *
 * <pre>{@code
 * PythonServiceConfig scorer = new PythonServiceConfig().setBaseDir("scorer").setHandlerModule("handler");
 * payments.apply(PythonTransforms.mapUsingPython(scorer, Score.class)).writeTo(Sinks.logger());
 * }</pre>
 *
 * <ul>
 *   <li>To run Python on the items of a pipeline, start with {@link io.jetsnake.PythonTransforms}.
 *   <li>To answer single requests, with or without a cluster, use {@link io.jetsnake.PythonService}.
 *   <li>Both take a {@link io.jetsnake.PythonServiceConfig}, which names the Python code.
 *   <li>To submit a pipeline with the library and with safe settings, use {@link io.jetsnake.PythonJobs}.
 *   <li>To replace the model of a running job, use {@link io.jetsnake.RunningStage}.
 * </ul>
 */
package io.jetsnake;
