package io.jetsnake.internal.kafka;

import java.security.Provider;
import java.security.Security;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Supplier;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.SaslClient;
import javax.security.sasl.SaslClientFactory;
import javax.security.sasl.SaslException;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.internals.OAuthBearerSaslClient;
import org.apache.kafka.common.security.scram.internals.ScramSaslClient;
import org.jspecify.annotations.Nullable;

/**
 * Offers OAUTHBEARER and SCRAM to the clients of this class loader alone, until it is closed. Kafka registers its own providers
 * once for the whole JVM, so later jobs would get the first job's classes, which refuse theirs (KAFKA-14102).
 */
final class SaslProvider extends Provider implements AutoCloseable {
    private final transient @Nullable ClassLoader jobLoader;

    SaslProvider(@Nullable ClassLoader jobLoader) {
        super("Jetsnake SASL " + UUID.randomUUID(), "1", "SASL for one job's Kafka clients");
        this.jobLoader = jobLoader;
        putService(new Mechanism(this, "OAUTHBEARER"));
        putService(new Mechanism(this, "SCRAM-SHA-256"));
        putService(new Mechanism(this, "SCRAM-SHA-512"));
        Security.insertProviderAt(this, 1);
    }

    /** Making a client registers Kafka's providers, which would keep the job's class loader for good. */
    <T> T around(Supplier<T> clientMaker) {
        try {
            return clientMaker.get();
        } finally {
            for (Provider provider : Security.getProviders()) {
                Class<?> type = provider.getClass();
                if (type.getName().startsWith("org.apache.kafka.")
                        && Objects.equals(type.getClassLoader(), jobLoader)) {
                    Security.removeProvider(provider.getName());
                }
            }
        }
    }

    @Override
    public void close() {
        Security.removeProvider(getName());
    }

    private static final class Mechanism extends Service implements SaslClientFactory {
        Mechanism(Provider provider, String name) {
            super(provider, "SaslClientFactory", name, Mechanism.class.getName(), null, null);
        }

        @Override
        public Object newInstance(Object unused) {
            return this;
        }

        /** With null, the JDK goes on to the next provider. */
        @Override
        public @Nullable SaslClient createSaslClient(
                String[] mechanisms,
                String user,
                String protocol,
                String server,
                Map<String, ?> properties,
                CallbackHandler handler)
                throws SaslException {
            if (!(handler instanceof AuthenticateCallbackHandler)) {
                return null;
            }
            SaslClientFactory kafkas = getAlgorithm().equals("OAUTHBEARER")
                    ? new OAuthBearerSaslClient.OAuthBearerSaslClientFactory()
                    : new ScramSaslClient.ScramSaslClientFactory();
            return kafkas.createSaslClient(mechanisms, user, protocol, server, properties, handler);
        }

        @Override
        public String[] getMechanismNames(Map<String, ?> properties) {
            return new String[] {getAlgorithm()};
        }
    }
}
