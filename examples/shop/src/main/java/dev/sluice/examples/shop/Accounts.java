package dev.sluice.examples.shop;

import java.time.LocalDate;
import java.util.Map;
import org.springframework.stereotype.Component;

/** Stands in for a database of customers. A limit asks on every call, so a real one should cache its answers. */
@Component
public class Accounts {

    public record Account(String plan, LocalDate billingDate) {}

    private static final Account FREE = new Account("free", LocalDate.of(2026, 1, 1));
    private static final Map<String, Account> PAYING = Map.of("ann", new Account("pro", LocalDate.of(2026, 8, 31)));

    public Account of(String user) {
        return PAYING.getOrDefault(user, FREE);
    }
}
