package io.jetsnake.internal.checkpoint;

import static java.util.stream.Collectors.joining;

import io.jetsnake.internal.Failure;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Gives each owner the share that its {@link Pairing} means, and says what does not go on, or refuses the pipeline for it. */
public final class Matching {
    private static final int NONE = Pairing.NONE;

    private final List<Slot> old;
    private final List<Claimant> claimants;
    private final Collection<String> dropped;
    private final Circumstances circumstances;

    /** For each claimant, the index of its slot. */
    private final int[] given;

    private final List<String> problems = new ArrayList<>();
    private final List<String> remarks = new ArrayList<>();

    /**
     * What is known beside the two lists.
     *
     * @param isSettled whether the sinks have committed all that the checkpoint holds
     */
    public record Circumstances(boolean isSameCluster, boolean isSettled, Remedies advice) {}

    /**
     * What one claimant gets.
     *
     * @param slot as it goes into new checkpoints, but with the old one's {@code kept} values if those still hold
     * @param restored the index of the old slot whose entries it gets, or -1
     * @param seeds whether it is to take its initial state
     */
    public record Share(String vertex, Slot slot, int restored, boolean seeds) {}

    /** The remarks are sentences about all that has not simply gone on. */
    public record Result(List<Share> shares, List<String> remarks) {}

    private Matching(
            List<Slot> old, List<Claimant> claimants, Collection<String> dropped, Circumstances circumstances) {
        this.old = old;
        this.claimants = claimants;
        this.dropped = dropped;
        this.circumstances = circumstances;
        this.given = Pairing.of(old, claimants, dropped);
    }

    /**
     * Throws a {@link Failure} that names all state which has no owner or another shape.
     *
     * @param dropped labels of such state that may be lost. State that has its owner stays, so they can be given again and again.
     */
    public static Result of(
            List<Slot> old, List<Claimant> claimants, Collection<String> dropped, Circumstances circumstances) {
        return new Matching(old, claimants, dropped, circumstances).match();
    }

    private Result match() {
        IntStream.range(0, given.length).filter(index -> given[index] != NONE).forEach(this::explainLostSubjects);
        Set<Integer> explained = leaveJournals();
        IntStream.range(0, old.size())
                .filter(slot -> Pairing.isFree(given, slot) && !explained.contains(slot))
                .forEach(this::explainLoss);
        if (!problems.isEmpty()) {
            throw new Failure(String.join("\n", problems));
        }
        return new Result(shares(), remarks);
    }

    /** A topic's position does not move to another source, which would read it again. */
    private void explainLostSubjects(int claimant) {
        Slot slot = old.get(given[claimant]);
        for (String subject :
                slot.owner().kind() == Owner.Kind.SOURCE ? slot.owner().subjects() : List.<String>of()) {
            if (ownerOf(claimant).subjects().contains(subject)) {
                continue;
            }
            remarks.add("The position of '" + slot.label() + "' in " + subject + " is dropped.");
            boolean isReadAgain = IntStream.range(0, given.length)
                    .anyMatch(other -> ownerOf(other).subjects().contains(subject)
                            && (given[other] == NONE
                                    || !old.get(given[other]).owner().subjects().contains(subject)));
            if (isReadAgain && !dropped.contains(slot.label())) {
                problems.add("'" + slot.label() + "' has the position in " + subject
                        + ", which another source now reads. To have that begin at its own start, "
                        + circumstances.advice.drop(slot.label()) + ".");
            }
        }
    }

    /** A bounded input that is not recognised would count twice. */
    private void explainHistory(Slot slot) {
        IntStream.range(0, given.length)
                .filter(claimant -> given[claimant] == NONE && ownerOf(claimant).kind() == Owner.Kind.HISTORY)
                .filter(claimant -> hasWhatItNeeds(claimant) && !dropped.contains(slot.label()))
                .findFirst()
                .ifPresent(claimant -> problems.add("The state has taken in '" + slot.label() + "', and '"
                        + ownerOf(claimant).name() + "' may hold the same items. Leave that as it was, and merge a new"
                        + " input apart, under a name of its own. To take in all of it, "
                        + circumstances.advice.drop(slot.label()) + "."));
    }

    /** Returns the slots of journals that were another cluster's. */
    private Set<Integer> leaveJournals() {
        boolean feedsState = Arrays.stream(given)
                .anyMatch(slot -> slot != NONE
                        && old.get(slot).owner().kind() == Owner.Kind.STEP
                        && old.get(slot).hasState());
        Set<Integer> left = new HashSet<>();
        for (int index = 0; index < given.length && !circumstances.isSameCluster; index++) {
            if (given[index] != NONE && ownerOf(index).shape().startsWith(Owner.JOURNAL)) {
                String label = old.get(given[index]).label();
                String loss =
                        "'" + label + "' has read the journal of another cluster, and what was put there after the"
                                + " checkpoint is gone.";
                if (feedsState && !dropped.contains(label)) {
                    problems.add(loss + " To keep the state and read this cluster's journal, "
                            + circumstances.advice.drop(label) + ".");
                }
                remarks.add(loss + " It starts anew on this cluster's journal.");
                left.add(given[index]);
                given[index] = NONE;
            }
        }
        return left;
    }

    private void explainLoss(int index) {
        Slot slot = old.get(index);
        Owner.Kind kind = slot.owner().kind();
        if (slot.kept().containsKey(Slot.VERSIONS)) {
            remarks.add("The updates of '" + slot.label() + "' are left behind.");
        }
        if (kind == Owner.Kind.HISTORY) {
            explainHistory(slot);
        }
        if (!slot.needsOwner() || (kind == Owner.Kind.SINK && circumstances.isSettled)) {
            return;
        }
        String state = (kind == Owner.Kind.SOURCE ? "position" : kind == Owner.Kind.SINK ? "last output" : "state")
                + " of '" + slot.label() + "'";
        if (dropped.contains(slot.label())) {
            remarks.add("The " + state + " is dropped.");
            return;
        }
        List<Owner> heirs = IntStream.range(0, given.length)
                .filter(claimant -> given[claimant] == NONE)
                .mapToObj(this::ownerOf)
                .filter(owner -> owner.kind() == kind)
                .toList();
        List<Owner> fitting = heirs.stream()
                .filter(owner -> owner.shape().equals(slot.owner().shape()))
                .toList();
        Owner changed = heirs.stream()
                .filter(owner -> heirs.size() == 1 || nameOf(owner).equals(slot.label()))
                .filter(owner -> !owner.shape().equals(slot.owner().shape()))
                .findFirst()
                .orElse(null);
        String problem = changed != null
                ? " is for " + slot.owner().shape() + ", and '" + nameOf(changed) + "' has " + changed.shape() + "."
                : fitting.isEmpty()
                        ? " has no owner in this pipeline."
                        : " has no certain owner in this pipeline." + otherFields(slot.owner(), fitting)
                                + " If it belongs to "
                                + fitting.stream()
                                        .map(owner -> "'" + nameOf(owner) + "'")
                                        .distinct()
                                        .collect(joining(" or "))
                                + ", " + circumstances.advice.name(slot.label()) + ".";
        problems.add(
                "The " + state + problem + " To go on without it, " + circumstances.advice.drop(slot.label()) + ".");
    }

    private static String otherFields(Owner before, List<Owner> fitting) {
        return before.subjects().isEmpty() || fitting.stream().anyMatch(before::sharesSubjectWith)
                ? ""
                : " It comes from " + String.join(", ", before.subjects()) + ", which none of its kind reads now.";
    }

    private List<Share> shares() {
        Set<String> keys = new HashSet<>(old.stream().map(Slot::key).toList());
        Set<String> labels = new HashSet<>();
        for (int index = 0; index < given.length; index++) {
            labels.add(lastingLabelOf(index));
        }
        List<Share> shares = new ArrayList<>();
        for (int index = 0; index < given.length; index++) {
            Claimant claimant = claimants.get(index);
            Owner owner = claimant.owner();
            Slot before = given[index] == NONE ? null : old.get(given[index]);
            String label = lastingLabelOf(index).isEmpty() ? unique(owner.name(), labels) : lastingLabelOf(index);
            String seed = claimant.seed();
            List<String> taken = new ArrayList<>(before == null ? List.of() : before.seeds());
            boolean seeds = seed != null && (before == null || (!seed.isEmpty() && !taken.contains(seed)));
            if (seeds) {
                taken.add(seed);
            } else if ("".equals(seed)) {
                remarks.add("'" + label + "' has state, so its initial state, which has no version, is not read.");
            }
            boolean hasSameCode = before != null && before.owner().code().equals(owner.code());
            Slot slot = new Slot(
                    before == null ? unique(label, keys) : before.key(),
                    label,
                    owner,
                    claimant.place(),
                    taken,
                    0,
                    0,
                    List.of(),
                    before != null && hasSameCode ? before.kept() : Map.of());
            shares.add(new Share(claimant.vertex(), slot, isRestored(index) ? given[index] : NONE, seeds));
            if (before != null) {
                remarkOnHeir(before, slot, seeds);
            } else if (!old.isEmpty() && owner.kind() == Owner.Kind.STEP) {
                remarks.add("'" + label + "' starts with " + (seeds ? "its initial state." : "no state."));
            }
        }
        return shares;
    }

    private void remarkOnHeir(Slot before, Slot now, boolean seeds) {
        if (before.needsOwner() && !before.label().equals(now.label())) {
            remarks.add("'" + now.label() + "' goes on from where '" + before.label() + "' was.");
        }
        if (before.owner().kind() == Owner.Kind.SOURCE && !before.hasState()) {
            remarks.add("'" + now.label() + "' saves no position, so it starts over.");
        }
        if (before.kept().containsKey(Slot.VERSIONS) && now.kept().isEmpty()) {
            remarks.add("'" + now.label() + "' has other code than before, which takes the place of its updates.");
        }
        if (seeds) {
            remarks.add("'" + now.label() + "' takes the initial state "
                    + now.seeds().get(now.seeds().size() - 1) + " on top of its own.");
        }
    }

    private boolean isRestored(int index) {
        return given[index] != NONE
                && (old.get(given[index]).entries() > 0 || ownerOf(index).kind() == Owner.Kind.HISTORY)
                && hasWhatItNeeds(index);
    }

    private boolean hasWhatItNeeds(int index) {
        List<String> needs = claimants.get(index).needs();
        return needs.isEmpty()
                || IntStream.range(0, given.length)
                        .anyMatch(other -> given[other] != NONE
                                && needs.contains(claimants.get(other).vertex()));
    }

    /** Its id, or the label that it has had under the same name, or nothing. */
    private String lastingLabelOf(int index) {
        Owner owner = ownerOf(index);
        Slot before = given[index] == NONE ? null : old.get(given[index]);
        return owner.id().isEmpty() && before != null && before.owner().name().equals(owner.name())
                ? before.label()
                : owner.id();
    }

    private static String unique(String name, Set<String> taken) {
        String candidate = name;
        for (int number = 2; !taken.add(candidate); number++) {
            candidate = name + "-" + number;
        }
        return candidate;
    }

    private static String nameOf(Owner owner) {
        return owner.id().isEmpty() ? owner.name() : owner.id();
    }

    private Owner ownerOf(int claimant) {
        return claimants.get(claimant).owner();
    }
}
