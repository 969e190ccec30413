package io.jetsnake.internal;

import java.lang.module.ModuleDescriptor;

/** The version of Jetsnake. A jar's manifest cannot tell it, since the library may be merged into another jar. */
public final class LibraryVersion {
    /** The same as in {@code pom.xml}. */
    public static final String CURRENT = "0.2.0";

    private LibraryVersion() {}

    public static boolean isLater(String version) {
        return ModuleDescriptor.Version.parse(version).compareTo(ModuleDescriptor.Version.parse(CURRENT)) > 0;
    }
}
