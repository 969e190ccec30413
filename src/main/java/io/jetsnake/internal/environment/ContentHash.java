package io.jetsnake.internal.environment;

import io.jetsnake.internal.Deadline;
import io.jetsnake.internal.project.FileLocation;
import io.jetsnake.internal.project.FileSource;
import io.jetsnake.internal.project.Fingerprint;
import io.jetsnake.internal.spec.Setting;
import io.jetsnake.internal.spec.StageSettings;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Objects;
import java.util.TreeMap;

/** The name of a version that the user has not named. */
public final class ContentHash {
    private static final int LENGTH = 12;

    private ContentHash() {}

    /** Of the files, the handler, the parameters and the variables. A {@code local:} file is read on this member. */
    public static String of(StageSettings settings, MemberSettings member, Deadline deadline) throws IOException {
        OperatorPolicy.check(settings, settings.get(Setting.HANDLER_MODULE), member);
        Fingerprint content = new Fingerprint()
                .add(settings.handlerName())
                .add(settings.find(Setting.STEP_HANDLER).orElse(""))
                .add(new TreeMap<>(settings.get(Setting.VARIABLES)).toString());
        new TreeMap<>(settings.get(Setting.PARAMETERS))
                .forEach((name, value) -> content.add(name).add(HexFormat.of().formatHex(value)));
        for (FileSource source : settings.sources()) {
            content.add(source.name());
            if (source.location().kind() == FileLocation.Kind.LOCAL) {
                content.addContent(Sources.onMember(source), deadline);
            } else {
                content.add(Objects.requireNonNullElse(
                        source.sha256(), source.location().path()));
            }
        }
        return content.key().substring(0, LENGTH);
    }
}
