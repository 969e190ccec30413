/** What workers report, and how that adds up over workers and versions. */
package io.jetsnake.internal.metrics;
