/** Every use of Hazelcast's non-public classes and fields. The version matrix checks them against each supported release. */
package io.jetsnake.internal.hazelcast;
