/** A Kafka source and sink for Java pipelines. They are in the jar with the classifier {@code kafka}, which goes with a job. */
package io.jetsnake.kafka;
