/** The {@code jetsnake} command. It is a client of the public API, and is not API itself. */
package io.jetsnake.cli;
