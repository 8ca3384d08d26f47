package dev.sluice.neighbours;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.SimpleTransactionStatus;

/** Records what Spring's transaction advice asks for. */
public final class Transactions implements PlatformTransactionManager {

    public final List<String> events = new CopyOnWriteArrayList<>();

    @Override
    public TransactionStatus getTransaction(TransactionDefinition definition) {
        events.add("begin");
        return new SimpleTransactionStatus();
    }

    @Override
    public void commit(TransactionStatus status) {
        events.add("commit");
    }

    @Override
    public void rollback(TransactionStatus status) {
        events.add("rollback");
    }
}
