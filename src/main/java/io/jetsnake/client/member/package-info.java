/** The client's classes that run on members. They travel with its jobs, and are all named, since a job stores them. */
package io.jetsnake.client.member;
