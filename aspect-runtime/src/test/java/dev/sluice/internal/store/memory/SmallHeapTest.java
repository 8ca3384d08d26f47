package dev.sluice.internal.store.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class SmallHeapTest {
    @Test
    void theDefaultStoreStaysWithinItsPartOfTheHeap() throws IOException {
        assertThat(SmallHeap.flood()).isEqualTo("survived");
    }
}
