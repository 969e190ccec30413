/** A stage's workers on one machine, with all that they need. Nothing here knows of Jet or of a cluster. */
package io.jetsnake.internal.runtime;
