package dev.sluice.internal.redis.client;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisConnection;
import org.redisson.client.RedisConnectionException;
import org.redisson.client.codec.StringCodec;
import org.redisson.client.protocol.RedisCommands;

/**
 * Connects to a cluster given by one address, which may be its only node. Nodes learn their own address from each
 * other, so a lone node reports none and Redisson finds no master. Such a node is used as a single sharded server.
 */
public final class SingleAddressCluster implements ClientProvider {

    private final DedicatedClient asCluster;
    private final DedicatedClient asServer;
    private volatile DedicatedClient inUse;
    private boolean hasChosen;

    public SingleAddressCluster(RedisEndpoint endpoint) {
        this.asCluster = new DedicatedClient(ClientConfig.of(endpoint, RedisEndpoint.Topology.CLUSTER));
        this.asServer = new DedicatedClient(ClientConfig.of(endpoint, RedisEndpoint.Topology.STANDALONE));
        this.inUse = asCluster;
    }

    @Override
    public RedissonClient connect() {
        if (!hasChosen) {
            boolean alone = isLoneNode();
            inUse = alone ? asServer : asCluster;
            hasChosen = true;
            (alone ? asCluster : asServer).close();
        }
        return inUse.connect();
    }

    /** Throws if Redis is unreachable or its cluster is not formed yet. */
    private boolean isLoneNode() {
        try {
            asCluster.connect();
            return false;
        } catch (RedisConnectionException e) {
            // No cause means that the node answered but named no master: it is alone, or its Cluster is not formed yet.
            if (e.getCause() != null || !hasEverySlotAlone()) {
                throw e;
            }
            return true;
        }
    }

    private boolean hasEverySlotAlone() {
        var commands = ((Redisson) asServer.connect()).getCommandExecutor();
        Map<String, String> info =
                commands.get(commands.readAsync("", StringCodec.INSTANCE, RedisCommands.CLUSTER_INFO));
        return "1".equals(info.get("cluster_known_nodes")) && "16384".equals(info.get("cluster_slots_assigned"));
    }

    @Override
    public @Nullable RedisConnection connectionFor(String key) {
        return inUse.connectionFor(key);
    }

    @Override
    public void reconnect(String key, long sentAt) {
        inUse.reconnect(key, sentAt);
    }

    @Override
    public void close() {
        asCluster.close();
        asServer.close();
    }
}
