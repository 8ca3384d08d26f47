package dev.sluice.store;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a block hold whatever the rate. A block starts in the account of the strikes, which changes with a window's
 * period. So this store copies it to an account that does not, and has every request for strikes look there too.
 */
public final class BlockKeeper implements Store {
    /** A copy may end this much sooner than its block without being made again. */
    private static final long SLACK = Micros.SECOND / 10;

    private final Store store;

    public BlockKeeper(Store store) {
        this.store = store;
    }

    @Override
    public CompletableFuture<Verdict> submit(Request request) {
        List<Claim> claims = request.claims();
        for (int i = claims.size() - 1; i >= 0; i--) {
            if (claims.get(i).quota().block() != null) {
                return withBlocks(request);
            }
        }
        return store.submit(request);
    }

    private CompletableFuture<Verdict> withBlocks(Request request) {
        List<Claim> blocks = request.claims().stream()
                .map(BlockKeeper::blockOf)
                .filter(Objects::nonNull)
                .toList();
        if (request.kind().isJudged()) {
            List<Claim> all =
                    Stream.concat(request.claims().stream(), blocks.stream()).toList();
            return store.submit(request.with(all)).thenApply(verdict -> merge(request, blocks, verdict));
        }
        CompletableFuture<Verdict> done = store.submit(request);
        if (request.kind() == Request.Kind.RESET) {
            return done.thenCombine(store.submit(request.with(blocks)), (strikes, block) -> strikes);
        }
        return done.thenApply(verdict -> {
            copy(blocks.get(0), verdict.standings().get(0), 0);
            return verdict;
        });
    }

    /** Folds each block's standing into that of its strikes. */
    private Verdict merge(Request request, List<Claim> blocks, Verdict verdict) {
        int own = request.claims().size();
        List<Standing> merged = new ArrayList<>(verdict.standings().subList(0, own));
        for (int i = 0, next = 0; i < own; i++) {
            if (request.claims().get(i).quota().block() != null) {
                Standing block = verdict.standings().get(own + next);
                if (request.kind() == Request.Kind.ACQUIRE) {
                    copy(blocks.get(next), merged.get(i), block.blockedFor());
                }
                merged.set(i, block.blockedFor() > 0 ? merged.get(i).and(block) : merged.get(i));
                next++;
            }
        }
        return new Verdict(verdict.allowed(), merged);
    }

    private void copy(Claim block, Standing strikes, long copied) {
        if (strikes.blockedFor() > (copied == 0 ? 0 : copied + SLACK)) {
            var unused = store.submit(Request.block(block, strikes.blockedFor()));
        }
    }

    private static @Nullable Claim blockOf(Claim strikes) {
        Quota block = strikes.quota().block();
        return block == null
                ? null
                : new Claim(block, new Account(block.ledger(), strikes.account().key()), 0, 0);
    }

    @Override
    public void clear() {
        store.clear();
    }
}
