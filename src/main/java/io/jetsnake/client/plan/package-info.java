/** A pipeline as a graph of plain nodes, and how that becomes a Jet job. */
package io.jetsnake.client.plan;
