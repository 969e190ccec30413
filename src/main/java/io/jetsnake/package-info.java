/**
 * Python stages for Hazelcast Jet pipelines. Start with {@link io.jetsnake.PythonTransforms}. This package is all of
 * the Java API.
 */
package io.jetsnake;
