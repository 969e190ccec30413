package io.jetsnake.internal.checkpoint;

import static java.util.stream.Collectors.groupingBy;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Finds the slot of each owner in a pipeline that may have changed. An id decides. Without one, owners that look alike get the
 * slots that look like them: by their functions, or else in their order, but only if there are as many of both and their
 * marks bear that order out. Anything else would be a guess.
 */
final class Pairing {
    static final int NONE = -1;

    private final List<Slot> old;
    private final List<Claimant> claimants;
    private final int[] given;

    private Pairing(List<Slot> old, List<Claimant> claimants) {
        this.old = old;
        this.claimants = claimants;
        this.given = new int[claimants.size()];
        Arrays.fill(given, NONE);
    }

    /** For each claimant, the index of its slot, or {@link #NONE}. */
    static int[] of(List<Slot> old, List<Claimant> claimants, Collection<String> dropped) {
        return new Pairing(old, claimants).pairAll(dropped);
    }

    static boolean isFree(int[] given, int slot) {
        return Arrays.stream(given).noneMatch(each -> each == slot);
    }

    private int[] pairAll(Collection<String> dropped) {
        pairByIds();
        IntPredicate any = slot -> true;
        pair(false, any, true, (owner, place) -> List.of(owner.name(), owner.subjects(), place, owner.marks()));
        pair(false, any, true, (owner, place) -> List.of(owner.name(), owner.subjects(), place, owner.ownMark()));
        pair(false, any, false, (owner, place) -> List.of(owner.name(), owner.subjects(), place));
        pair(false, any, true, (owner, place) -> List.of(owner.name(), owner.subjects(), owner.ownMark()));
        pair(false, any, false, (owner, place) -> List.of(owner.name(), owner.subjects()));
        // These infer that something has changed, which a user who drops the state has denied.
        IntPredicate kept = slot -> !dropped.contains(old.get(slot).label());
        pair(true, kept, true, (owner, place) -> List.of(owner.name(), owner.subjects(), owner.ownMark()));
        pair(true, kept, false, (owner, place) -> List.of(owner.name(), owner.subjects()));
        // A pipeline of which nothing has its old name or its old topics may be another program's.
        boolean isRecognised = IntStream.range(0, given.length)
                        .anyMatch(index ->
                                given[index] != NONE && !ownerOf(index).kind().mayBeLost())
                || old.stream().anyMatch(this::isStillRead);
        IntPredicate renamed = kept.and(slot -> isRecognised);
        pair(false, renamed, false, (owner, place) -> List.of(owner.subjects(), place));
        pair(false, renamed, false, (owner, place) -> List.of(owner.subjects()));
        pair(false, renamed, false, (owner, place) -> List.of());
        return given;
    }

    /** An id may also be the label that state has got without one. */
    private void pairByIds() {
        for (int index = 0; index < given.length; index++) {
            Owner owner = claimants.get(index).owner();
            given[index] = IntStream.range(0, old.size())
                    .filter(slot -> isFree(given, slot) && old.get(slot).label().equals(owner.id()))
                    .filter(slot -> likenessOf(old.get(slot).owner()).equals(likenessOf(owner)))
                    .findFirst()
                    .orElse(NONE);
        }
    }

    /**
     * Pairs slots without an id, with the claimants that have one or with those that have none.
     *
     * @param mayHaveMoved whether the traits are proof enough for a step that has changed places with another. They
     *     are not if a slot that is no longer free has them too.
     */
    private void pair(
            boolean withIds,
            IntPredicate maySlotGo,
            boolean mayHaveMoved,
            BiFunction<Owner, String, List<Object>> traits) {
        Map<Object, List<Integer>> slots = IntStream.range(0, old.size())
                .filter(slot ->
                        isFree(given, slot) && old.get(slot).owner().id().isEmpty() && maySlotGo.test(slot))
                .boxed()
                .collect(groupingBy(
                        slot -> groupOf(old.get(slot).owner(), old.get(slot).place(), traits)));
        IntStream.range(0, given.length)
                .filter(index -> given[index] == NONE && ownerOf(index).id().isEmpty() != withIds)
                .boxed()
                .collect(groupingBy(
                        index -> groupOf(ownerOf(index), claimants.get(index).place(), traits)))
                .forEach((group, alike) -> {
                    List<Integer> theirs = slots.getOrDefault(group, List.of());
                    boolean isProof = mayHaveMoved
                            && old.stream()
                                            .filter(slot -> group.equals(groupOf(slot.owner(), slot.place(), traits)))
                                            .count()
                                    == theirs.size();
                    for (int i = 0; theirs.size() == alike.size() && i < alike.size(); i++) {
                        if (old.get(theirs.get(i)).owner().sharesSubjectWith(ownerOf(alike.get(i)))
                                && isInPlace(i, theirs, alike)
                                && isStillItself(old.get(theirs.get(i)), ownerOf(alike.get(i)))
                                && (isProof || !hasMoved(theirs.get(i), alike.get(i)))) {
                            given[alike.get(i)] = theirs.get(i);
                        }
                    }
                });
    }

    /** Whether one of the look-alikes fits its slot better than if it had changed places with any other that differs from it. */
    private boolean isInPlace(int index, List<Integer> slots, List<Integer> alike) {
        Owner was = old.get(slots.get(index)).owner();
        Owner is = ownerOf(alike.get(index));
        return IntStream.range(0, slots.size()).allMatch(other -> {
            Owner otherWas = old.get(slots.get(other)).owner();
            Owner otherIs = ownerOf(alike.get(other));
            int gain = was.distanceTo(otherIs)
                    + otherWas.distanceTo(is)
                    - was.distanceTo(is)
                    - otherWas.distanceTo(otherIs);
            boolean keepsOrder = (was.goesOnFrom(otherWas) && is.goesOnFrom(otherIs))
                    || (otherWas.goesOnFrom(was) && otherIs.goesOnFrom(is));
            return was.distanceTo(otherWas) == 0 || gain > 0 || (gain == 0 && keepsOrder);
        });
    }

    /** A step that has lost all that told it from a look-alike may as well be a new one, as when a loop gets another value. */
    private boolean isStillItself(Slot slot, Owner now) {
        BiFunction<Owner, String, List<Object>> looks =
                (owner, place) -> List.of(owner.name(), owner.subjects(), place, owner.ownMark());
        Owner was = slot.owner();
        return old.stream()
                .filter(other -> groupOf(other.owner(), other.place(), looks).equals(groupOf(was, slot.place(), looks)))
                .map(other -> was.marksBeyond(other.owner()).keySet().stream()
                        .map(now.marksBeyond(other.owner())::containsKey)
                        .toList())
                .allMatch(areKept -> areKept.isEmpty() || areKept.contains(true));
    }

    private boolean isStillRead(Slot slot) {
        return slot.owner().kind() == Owner.Kind.SOURCE
                && claimants.stream()
                        .anyMatch(each -> !Collections.disjoint(
                                slot.owner().subjects(), each.owner().subjects()));
    }

    /** A step that was before another and is now after it is more likely a new one, with the old one removed. */
    private boolean hasMoved(int slot, int claimant) {
        return ownerOf(claimant).kind() == Owner.Kind.STEP
                && IntStream.range(0, given.length)
                        .filter(other -> given[other] != NONE && ownerOf(other).kind() == Owner.Kind.STEP)
                        .filter(other -> old.get(given[other])
                                .place()
                                .equals(old.get(slot).place()))
                        .anyMatch(other -> (given[other] < slot) != (other < claimant));
    }

    private static Object groupOf(Owner owner, String place, BiFunction<Owner, String, List<Object>> traits) {
        return List.of(likenessOf(owner), traits.apply(owner, place));
    }

    private static String likenessOf(Owner owner) {
        return owner.kind() + " " + owner.shape();
    }

    private Owner ownerOf(int claimant) {
        return claimants.get(claimant).owner();
    }
}
