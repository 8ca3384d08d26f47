package dev.sluice.autoconfigure;

import dev.sluice.internal.config.settings.MisconfigurationException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows a misconfiguration as one message, without a stack trace. */
final class MisconfigurationAnalyzer extends AbstractFailureAnalyzer<MisconfigurationException> {

    @Override
    protected FailureAnalysis analyze(Throwable failure, MisconfigurationException cause) {
        return new FailureAnalysis("Sluice cannot enforce what is declared.\n\n" + cause.getMessage(), null, cause);
    }
}
