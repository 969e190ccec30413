/** The implementation. Nothing here or in the packages below is API, even where it is public. */
package io.jetsnake.internal;
