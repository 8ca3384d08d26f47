package dev.sluice.internal.redis;

import dev.sluice.annotation.Algorithm;
import dev.sluice.internal.store.CalendarWindows;
import dev.sluice.internal.store.Charge;
import dev.sluice.internal.store.Micros;
import dev.sluice.internal.store.Quota;
import dev.sluice.internal.store.Receipt;
import dev.sluice.internal.store.StoreRequest;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encodes a batch as the script's argument: a header, the quotas, then each group with its charges. */
final class BatchEncoder {

    /** The script identifies an algorithm by its position in this list, counted from 1. */
    private static final List<Algorithm> ALGORITHMS =
            List.of(Algorithm.SLIDING_WINDOW, Algorithm.TOKEN_BUCKET, Algorithm.FIXED_WINDOW, Algorithm.LEAKY_BUCKET);

    private BatchEncoder() {}

    /** The script echoes {@code serial}. It uses {@code now} if {@code clientClock} is set, else Redis's time. */
    static byte[] of(Batch batch, long serial, long now, boolean clientClock) {
        ByteBuffer out = ByteBuffer.allocate(
                        32 + 104 * batch.quotas.size() + 29 * batch.groups.size() + 20 * batch.charges)
                .order(ByteOrder.LITTLE_ENDIAN);
        // Keys outlive their usage by this margin: Redis expires them by its own clock, which may be ahead of ours.
        long spare = clientClock ? 60 * Micros.SECOND : Micros.SECOND;
        out.putDouble((double) serial)
                .putDouble(clientClock ? (double) now : -1)
                .putDouble((double) spare)
                .putDouble(batch.quotas.size());
        for (Quota quota : batch.quotas) {
            out.putDouble(ALGORITHMS.indexOf(quota.algorithm()) + 1)
                    .putDouble((double) quota.count())
                    .putDouble((double) quota.period())
                    .putDouble((double) quota.capacity())
                    .putDouble((double) quota.ceiling())
                    .putDouble((double) quota.warmUp())
                    .putDouble((double) quota.blockFor())
                    .putDouble((double) quota.pace())
                    .putDouble((double) quota.retention());
            writeBoundaries(quota.calendar(), now, out);
        }
        for (Batch.Group group : batch.groups) {
            write(group, batch.quotas, out);
        }
        return Arrays.copyOf(out.array(), out.position());
    }

    /**
     * Lua has no time zones, so it gets the ends of three windows, which allows for Redis's clock being a window off.
     * Before them comes the start of the first, if the windows follow a customer's date.
     */
    private static void writeBoundaries(@Nullable CalendarWindows calendar, long now, ByteBuffer out) {
        if (calendar == null) {
            out.putDouble(0).putDouble(0).putDouble(0).putDouble(0);
            return;
        }
        CalendarWindows.Window window = calendar.around(now);
        out.putDouble(
                        calendar.cycle().isDated()
                                ? (double) calendar.around(window.start() - 1).start()
                                : 0)
                .putDouble((double) window.start())
                .putDouble((double) window.end())
                .putDouble((double) calendar.around(window.end()).end());
    }

    @SuppressWarnings("EnumOrdinal") // The script ships with this code, and kinds are never stored.
    private static void write(Batch.Group group, List<Quota> quotas, ByteBuffer out) {
        StoreRequest request = group.request();
        out.put((byte) request.kind().ordinal())
                .putShort((short) group.calls().size())
                .putShort((short) group.entries().length);
        for (int i = 0; i < group.entries().length; i++) {
            Charge charge = request.charges().get(i);
            out.putShort((short) (group.entries()[i].index + 1))
                    .putShort((short) (quotas.indexOf(charge.quota()) + 1))
                    .putDouble((double) charge.cost())
                    .putDouble((double) charge.maxWait());
        }
        if (request.receipt() instanceof Receipt.Grant lease) {
            out.putDouble((double) lease.position().at())
                    .putDouble((double) lease.position().mark())
                    .putDouble((double) lease.listedAt());
        } else if (request.kind().hasReceipt()) {
            Receipt.Position receipt = (Receipt.Position) request.receipt();
            out.putDouble((double) receipt.at()).putDouble((double) receipt.mark());
        } else if (!request.kind().decidesACall()) {
            out.putDouble((double) request.age());
        }
    }
}
