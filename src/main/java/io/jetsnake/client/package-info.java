/** What the command line and Python programs share: sessions, the transport and its leases, and errors. It is not API. */
package io.jetsnake.client;
