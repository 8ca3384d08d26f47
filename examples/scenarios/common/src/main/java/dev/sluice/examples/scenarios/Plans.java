package dev.sluice.examples.scenarios;

import java.time.Duration;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** Looks up a user's tier, and answers later on another thread as a database would. */
@Component
public class Plans {

    public Mono<String> of(String user) {
        return Mono.just(user).filter("vera"::equals).map(name -> "vip").delaySubscription(Duration.ofMillis(10));
    }
}
