/** A stream's checkpoints as files: where they are, their log and their format, and whose state they hold. It knows no Jet. */
package io.jetsnake.internal.checkpoint;
