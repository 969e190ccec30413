package io.jetsnake.internal.versions;

import io.jetsnake.internal.spec.Range;
import org.jspecify.annotations.Nullable;

/**
 * A version as the members are to run it.
 *
 * @param id that of the request which made it. A member has one set of workers for each.
 * @param revision names its settings and files in the {@link VersionStore}
 * @param workers null for one for each processor
 */
record Release(String id, String revision, @Nullable Range workers, boolean isShadow) {
    /** The id and the revision of the version that the job was submitted with. */
    static final String SUBMITTED = "submitted";

    /** Its metrics go on when it is resized or brought back, but a shadow's are its own. */
    String metricsKey() {
        return isShadow ? revision + "/shadow" : revision;
    }

    static boolean hasId(@Nullable Release release, String id) {
        return release != null && release.id.equals(id);
    }
}
