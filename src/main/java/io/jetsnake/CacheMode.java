package io.jetsnake;

/** How a stage uses the members' cache of environments and downloads. */
public enum CacheMode {
    /** Takes what is there, however old. Unpinned requirements stay at the versions that were first installed. */
    USE,
    /** Installs and downloads anew, once for this job, and leaves the result for later jobs. */
    REFRESH,
    /** Installs and downloads at every start, and neither reads nor changes the cache. */
    BYPASS
}
