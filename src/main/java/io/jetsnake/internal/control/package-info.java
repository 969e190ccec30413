/** What a stage's workers reach in the cluster: the plugin, look-ups, and what they have agreed on. */
package io.jetsnake.internal.control;
