/** The Kafka connector, on Kafka's public client and Jet's Processor API. Of the library it uses only {@code ConnectorContext}. */
package io.jetsnake.internal.kafka;
