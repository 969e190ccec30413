/** Sets the Kafka connector up for a Python program. It is in the connector's jar, which goes with a job. */
package io.jetsnake.client.kafka;
