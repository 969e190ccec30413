/** All that needs Kafka's classes. It has a jar of its own, which goes with a job. */
package io.jetsnake.client.kafka;
