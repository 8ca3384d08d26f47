package dev.sluice.examples.scenarios.gatewaymvc;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class Upstream {

    private final CountDownLatch released = new CountDownLatch(1);

    @GetMapping("/upstream/shop/kettle")
    String kettle() {
        return "kettle";
    }

    /** More than the sockets can buffer, so it ends only when the gateway reads it or hangs up. */
    @GetMapping("/upstream/shop/broken")
    void broken(HttpServletResponse response) throws IOException {
        response.setStatus(500);
        try {
            response.getOutputStream().write(new byte[32 << 20]);
        } finally {
            released.countDown();
        }
    }

    @GetMapping("/upstream/released")
    boolean released() throws InterruptedException {
        return released.await(10, TimeUnit.SECONDS);
    }
}
