package dev.sluice.internal.redis;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Three masters on loopback, with or without a replica each. */
public final class RedisCluster implements AutoCloseable {

    public final List<RedisServer> nodes = new ArrayList<>();

    public RedisCluster(int replicas) throws IOException {
        List<String> create = new ArrayList<>(List.of("--cluster", "create"));
        for (int i = 0; i < 3 * (1 + replicas); i++) {
            nodes.add(RedisServer.start(
                    "--cluster-enabled",
                    "yes",
                    "--cluster-node-timeout",
                    "1000",
                    "--cluster-require-full-coverage",
                    "no",
                    "--repl-diskless-sync-delay",
                    "0",
                    "--cluster-port",
                    String.valueOf(RedisServer.freePort())));
            create.add("127.0.0.1:" + nodes.get(i).port());
        }
        create.addAll(List.of("--cluster-replicas", String.valueOf(replicas), "--cluster-yes"));
        nodes.get(0).cli(create.toArray(String[]::new));
        await().atMost(Duration.ofSeconds(30))
                .until(() -> nodes.stream()
                        .allMatch(node -> node.cli("CLUSTER", "INFO").contains("cluster_state:ok")
                                && !node.cli("INFO", "replication").contains("master_link_status:down")));
    }

    /** Reshards, keys and all, until the first has only a few slots left. */
    public void moveSlots(RedisServer from, RedisServer to) {
        from.cli(
                "--cluster",
                "reshard",
                "127.0.0.1:" + from.port(),
                "--cluster-from",
                from.cli("CLUSTER", "MYID"),
                "--cluster-to",
                to.cli("CLUSTER", "MYID"),
                "--cluster-slots",
                "5450",
                "--cluster-yes");
    }

    public String property() {
        return nodes.stream()
                .map(node -> "127.0.0.1:" + node.port())
                .collect(Collectors.joining(",", "spring.data.redis.cluster.nodes=", ""));
    }

    @Override
    public void close() {
        nodes.forEach(RedisServer::close);
    }
}
