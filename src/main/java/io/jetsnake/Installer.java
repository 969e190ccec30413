package io.jetsnake;

/** What installs a project's dependencies. */
public enum Installer {
    /** The default. It reuses the system's packages, and honours {@code pip.conf}. */
    PIP,
    /** Much faster, but does neither. It has to be on the members. */
    UV
}
