/** Reads files of records, for the command line and on members. */
package io.jetsnake.client.records;
