/** What a stage is told: the table of settings, their values, and the plain form in which those are stored. */
package io.jetsnake.internal.spec;
