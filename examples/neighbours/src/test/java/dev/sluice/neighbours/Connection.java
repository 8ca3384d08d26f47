package dev.sluice.neighbours;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;

/** A client's socket, for requests that an HTTP client would not send or would not leave unfinished. */
public final class Connection implements AutoCloseable {

    private final Socket socket;

    Connection(int port) {
        try {
            socket = new Socket(InetAddress.getLoopbackAddress(), port);
            socket.setSoTimeout(10_000);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Each line feed is sent as HTTP's line ending. */
    public Connection send(String text) {
        try {
            socket.getOutputStream().write(text.replace("\n", "\r\n").getBytes(UTF_8));
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads up to and including the text, or to the end of the connection. */
    public String readUntil(String text) {
        StringBuilder read = new StringBuilder();
        try {
            for (int next;
                    read.indexOf(text) < 0 && (next = socket.getInputStream().read()) >= 0; ) {
                read.append((char) next);
            }
            return read.toString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads the response's headers. */
    public int status() {
        return Integer.parseInt(readUntil("\r\n\r\n").split(" ", 3)[1]);
    }

    /** Hangs up with a reset, as a client that is killed does. */
    public void reset() {
        try {
            socket.setSoLinger(true, 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        close();
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
