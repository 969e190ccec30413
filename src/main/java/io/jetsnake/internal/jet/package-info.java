/** The stage as Jet sees it: suppliers, the processor and its metrics. */
package io.jetsnake.internal.jet;
