package dev.sluice.neighbours.keys;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.CallRejectedException;
import dev.sluice.SluiceListener;
import java.util.concurrent.atomic.AtomicReference;

/** Shows the key that a call had. The tests' limits refuse every call, so that the listener hears it. */
final class RefusedKeys implements SluiceListener {

    static final String MISSING = "(missing)";

    private final AtomicReference<String> last = new AtomicReference<>();

    @Override
    public void onRefusal(CallRejectedException refusal, String key) {
        last.set(key == null ? MISSING : key);
    }

    /** The key of the call that got this status. */
    String of(int status) {
        assertThat(status).isEqualTo(429);
        return last.getAndSet(null);
    }
}
