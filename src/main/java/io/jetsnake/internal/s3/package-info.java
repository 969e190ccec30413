/** Checkpoints in S3. It is in a jar of its own, beside the AWS SDK, and reaches the library only through its {@code Store}. */
package io.jetsnake.internal.s3;
