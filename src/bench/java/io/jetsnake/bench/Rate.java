package io.jetsnake.bench;

/** A steady state. The form is what a contender found to be its fastest way, if it had a choice. */
record Rate(double itemsPerSecond, double cpuSecondsPerMillion, String form) {}
