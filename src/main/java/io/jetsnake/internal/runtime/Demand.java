package io.jetsnake.internal.runtime;

/**
 * What a pool did over a second or more, at one size.
 *
 * @param rate the items that were answered in a second
 * @param capacity the same, while the workers were busy; 0 if they are all in long calls
 * @param busy how many workers were busy, on average
 * @param behind whether a full batch was waiting for most of the time
 * @param cores how many the workers kept busy
 */
record Demand(int workers, double seconds, double rate, double capacity, double busy, boolean behind, double cores) {}
