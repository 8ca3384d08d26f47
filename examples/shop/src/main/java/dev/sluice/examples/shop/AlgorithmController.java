package dev.sluice.examples.shop;

import static dev.sluice.annotation.Algorithm.FIXED_WINDOW;
import static dev.sluice.annotation.Algorithm.LEAKY_BUCKET;
import static dev.sluice.annotation.Algorithm.SLIDING_WINDOW;
import static dev.sluice.annotation.Algorithm.TOKEN_BUCKET;

import dev.sluice.annotation.RateLimited;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Ten calls a second, counted in each of the four ways. */
@RestController
@RequestMapping("/algorithms")
public class AlgorithmController {

    /** Never more than ten in any one second. */
    @GetMapping("/sliding-window")
    @RateLimited(name = "sliding-window", algo = SLIDING_WINDOW, rate = "10/s")
    public String slidingWindow() {
        return "ok";
    }

    /** Ten at once after a pause, then one every 100 ms. */
    @GetMapping("/token-bucket")
    @RateLimited(name = "token-bucket", algo = TOKEN_BUCKET, rate = "10/s", burst = 10)
    public String tokenBucket() {
        return "ok";
    }

    /** Ten in each second of the clock. */
    @GetMapping("/fixed-window")
    @RateLimited(name = "fixed-window", algo = FIXED_WINDOW, rate = "10/s")
    public String fixedWindow() {
        return "ok";
    }

    /** Calls are delayed until they are 100 ms apart; with ten in the bucket, the next is refused. */
    @GetMapping("/leaky-bucket")
    @RateLimited(name = "leaky-bucket", algo = LEAKY_BUCKET, rate = "10/s", burst = 10)
    public String leakyBucket() {
        return "ok";
    }
}
