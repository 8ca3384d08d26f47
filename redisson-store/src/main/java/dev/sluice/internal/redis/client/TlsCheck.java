package dev.sluice.internal.redis.client;

import dev.sluice.internal.config.settings.MisconfigurationException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.security.cert.CertificateException;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;

/** Tells a TLS mismatch from an outage, by connecting with the opposite TLS setting and no credentials. */
public final class TlsCheck {

    private static final int TIMEOUT_MILLIS = 1000;

    private TlsCheck() {}

    /** For a Redis that has not responded. Throws if it responds with the opposite TLS setting. */
    public static void verify(RedisEndpoint endpoint) {
        RedisEndpoint.Node node = endpoint.nodes.get(0);
        if (endpoint.tls ? answersInPlainText(node) : answersInTls(node)) {
            throw new MisconfigurationException(
                    "Redis at " + endpoint,
                    endpoint.tls
                            ? "it does not use TLS; turn TLS off, or give its TLS port"
                            : "it requires TLS; set ssl.enabled, ssl.bundle or a rediss:// URL");
        }
    }

    private static boolean answersInPlainText(RedisEndpoint.Node node) {
        try (Socket socket = new Socket()) {
            connect(socket, node);
            socket.getOutputStream().write("PING\r\n".getBytes(StandardCharsets.US_ASCII));
            int type = socket.getInputStream().read();
            return type == '+' || type == '-';
        } catch (IOException down) {
            return false;
        }
    }

    private static boolean answersInTls(RedisEndpoint.Node node) {
        try (SSLSocket socket = (SSLSocket) SSLSocketFactory.getDefault().createSocket()) {
            connect(socket, node);
            socket.startHandshake();
            return true;
        } catch (IOException e) {
            return e.getCause() instanceof CertificateException;
        }
    }

    private static void connect(Socket socket, RedisEndpoint.Node node) throws IOException {
        socket.setSoTimeout(TIMEOUT_MILLIS);
        socket.connect(new InetSocketAddress(node.host(), node.port()), TIMEOUT_MILLIS);
    }
}
