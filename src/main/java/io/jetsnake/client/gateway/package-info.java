/** The JVM's side of a pipeline that a Python program drives. {@code jetsnake._driver} calls it through Py4J. */
package io.jetsnake.client.gateway;
