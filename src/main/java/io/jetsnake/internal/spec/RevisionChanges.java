package io.jetsnake.internal.spec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.jetsnake.internal.Failure;
import io.jetsnake.internal.Secrets;
import io.jetsnake.internal.codec.Pickles;
import io.jetsnake.internal.project.FileLocation;
import io.jetsnake.internal.project.FileSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * What a version changes in the settings that its stage was submitted with, so that a later job can make the same changes to its
 * own. That is a pickled list: the changed settings as {@link Revisions} writes them, the names of the removed settings, those of
 * the removed files, and those of the variables and parameters that are left out because they hold credentials.
 */
public final class RevisionChanges {
    private static final List<Setting<?>> COLLECTIONS =
            List.of(Setting.PARAMETERS, Setting.VARIABLES, Setting.FILES, Setting.PYTHON_PATH);

    private static final int MAX_SEARCHED_BYTES = 4096;

    private RevisionChanges() {}

    public static byte[] between(StageSettings submitted, StageSettings revision) {
        StageSettings changed = StageSettings.DEFAULTS;
        List<String> removed = new ArrayList<>();
        for (Setting<?> setting : singleSettings()) {
            if (!Objects.equals(storedOf(setting, submitted), storedOf(setting, revision))) {
                changed = Revisions.copy(setting, revision, changed);
                removed.addAll(revision.has(setting) ? List.of() : List.of(setting.name()));
            }
        }
        List<String> withheld = new ArrayList<>();
        Map<String, String> variables = changedEntries(Setting.VARIABLES, submitted, revision, String::equals);
        Map<String, byte[]> parameters = changedEntries(Setting.PARAMETERS, submitted, revision, Arrays::equals);
        variables
                .entrySet()
                .removeIf(each -> Secrets.isSpelledOut(each.getKey(), each.getValue()) && withheld.add(each.getKey()));
        parameters
                .entrySet()
                .removeIf(each -> isCredential(each.getKey(), each.getValue()) && withheld.add(each.getKey()));
        changed = changed.with(Setting.VARIABLES, variables)
                .with(Setting.PARAMETERS, parameters)
                .with(Setting.FILES, changedFiles(Setting.FILES, submitted, revision))
                .with(Setting.PYTHON_PATH, changedFiles(Setting.PYTHON_PATH, submitted, revision))
                .withSources(RevisionChanges::withoutCredentials);
        List<String> removedFiles = namesOf(submitted)
                .filter(name -> namesOf(revision).noneMatch(name::equals))
                .toList();
        return Pickles.of(List.of(Revisions.write(changed), removed, removedFiles, withheld));
    }

    /** The uploads that the changes name. */
    public static Stream<String> attachmentsOf(byte[] changes) {
        return Revisions.read((byte[]) Pickles.list(changes).get(0)).sources().stream()
                .map(FileSource::attachment)
                .filter(Objects::nonNull);
    }

    /** Credentials are those of the submitted settings. Throws a {@link Failure} if those lack one. */
    public static StageSettings apply(StageSettings submitted, byte[] changes) {
        List<?> parts = Pickles.list(changes);
        StageSettings changed = Revisions.read((byte[]) parts.get(0));
        for (Object name : Pickles.elements(parts.get(3))) {
            if (!submitted.get(Setting.VARIABLES).containsKey(name)
                    && !submitted.get(Setting.PARAMETERS).containsKey(name)) {
                throw new Failure(
                        "an update has set " + name + ", and checkpoints hold no credentials. Give the stage that"
                                + " too when you submit it. To run the submitted code, give it another version's name");
            }
        }
        StageSettings applied = submitted;
        for (Setting<?> setting : singleSettings()) {
            boolean isRemoved = Pickles.elements(parts.get(1)).contains(setting.name());
            applied = Revisions.copy(setting, changed, isRemoved ? applied.without(setting) : applied);
        }
        return Revisions.withCollections(applied, submitted, changed, Pickles.elements(parts.get(2)));
    }

    /** A pickle has its texts as they are. Only a short one is searched, since a model's bytes may look like anything. */
    private static boolean isCredential(String name, byte[] pickle) {
        return Secrets.isSpelledOut(name, pickle.length > MAX_SEARCHED_BYTES ? name : new String(pickle, ISO_8859_1));
    }

    private static List<Setting<?>> singleSettings() {
        return Revisions.REPLACEABLE.stream()
                .filter(setting ->
                        COLLECTIONS.stream().noneMatch(each -> each.name().equals(setting.name())))
                .toList();
    }

    private static Object storedOf(Setting<?> setting, StageSettings settings) {
        return settings.toStored().getOrDefault(setting.name(), "");
    }

    private static <V> Map<String, V> changedEntries(
            Setting<Map<String, V>> setting,
            StageSettings submitted,
            StageSettings revision,
            BiPredicate<V, V> areEqual) {
        Map<String, V> entries = new LinkedHashMap<>(revision.get(setting));
        submitted.get(setting).forEach((name, value) -> {
            V own = entries.get(name);
            if (own != null && areEqual.test(own, value)) {
                entries.remove(name);
            }
        });
        return entries;
    }

    private static List<FileSource> changedFiles(
            Setting<List<FileSource>> setting, StageSettings submitted, StageSettings revision) {
        return revision.get(setting).stream()
                .filter(file -> submitted.get(setting).stream()
                        .noneMatch(other -> partsOf(other).equals(partsOf(file))))
                .toList();
    }

    private static List<String> partsOf(FileSource file) {
        return Arrays.asList(file.name(), file.location().path(), file.sha256(), file.attachment());
    }

    private static Stream<String> namesOf(StageSettings settings) {
        return settings.get(Setting.FILES).stream().map(FileSource::name);
    }

    private static FileSource withoutCredentials(FileSource file) {
        FileLocation.Kind kind = file.location().kind();
        return kind != FileLocation.Kind.HTTP
                ? file
                : new FileSource(
                        file.name(), new FileLocation(kind, file.location().toString()), file.sha256(), null);
    }
}
