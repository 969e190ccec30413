package io.jetsnake.cli;

import io.jetsnake.client.Resources;
import io.jetsnake.client.gateway.Gateway;
import java.io.OutputStream;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** It prints where it listens, and ends when its standard input closes, which the system sees to however Python ends. */
@Command(name = "gateway", hidden = true, description = "The JVM of jetsnake.connect().")
final class GatewayCommand implements Callable<Integer> {
    @Override
    public Integer call() throws Exception {
        try (Resources resources = new Resources()) {
            ClassArchive.provide(resources);
            Gateway gateway = Gateway.start(resources);
            System.out.println("jetsnake-gateway " + gateway.port() + " " + gateway.secret());
            System.in.transferTo(OutputStream.nullOutputStream());
        }
        return 0;
    }
}
