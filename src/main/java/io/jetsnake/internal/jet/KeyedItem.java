package io.jetsnake.internal.jet;

/** An item with the canonical bytes of the key that it came from. It passes only between processors of ours on one member. */
final class KeyedItem {
    final byte[] key;
    final Object value;

    KeyedItem(byte[] key, Object value) {
        this.key = key;
        this.value = value;
    }
}
