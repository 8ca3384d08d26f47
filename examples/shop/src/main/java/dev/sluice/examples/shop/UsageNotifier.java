package dev.sluice.examples.shop;

import dev.sluice.SluiceListener;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** One instance hears of each threshold, once in a customer's month. A real shop would queue an email. */
@Component
class UsageNotifier implements SluiceListener {

    private static final Logger log = LoggerFactory.getLogger(UsageNotifier.class);

    @Override
    public void onThreshold(String name, String key, int percent) {
        log.info("{} has used {} % of the month's {}", key, percent, name);
    }
}
