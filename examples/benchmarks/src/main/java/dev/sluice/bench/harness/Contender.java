package dev.sluice.bench.harness;

/** Sluice or a peer: one column of a race's table. */
public interface Contender extends AutoCloseable {

    String name();

    @Override
    void close();
}
