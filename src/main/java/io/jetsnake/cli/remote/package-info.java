/** The command line's classes that run on members. They travel with its jobs, so they use only Hazelcast and the API. */
package io.jetsnake.cli.remote;
