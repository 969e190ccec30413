/** Adjusts the DAG that Jet has planned for a pipeline, where Jet's own choices would give wrong results. */
package io.jetsnake.internal.dag;
