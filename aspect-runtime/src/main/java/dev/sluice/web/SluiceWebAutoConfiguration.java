package dev.sluice.web;

import dev.sluice.CallTimeoutException;
import dev.sluice.CapacityExceededException;
import dev.sluice.CircuitOpenException;
import dev.sluice.MissingKeyException;
import dev.sluice.RateLimitExceededException;
import dev.sluice.RejectionRenderer;
import dev.sluice.autoconfigure.SluiceAutoConfiguration;
import dev.sluice.http.ProblemRenderer;
import dev.sluice.http.Rejections;
import dev.sluice.pipeline.Pipeline;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

/** Gives controllers and routes their refusals' responses. */
@AutoConfiguration(after = SluiceAutoConfiguration.class)
@ConditionalOnWebApplication
@ConditionalOnBean(Pipeline.class)
public class SluiceWebAutoConfiguration {

    @Bean
    Rejections sluiceRejections(ObjectProvider<RejectionRenderer> renderer) {
        return new Rejections(renderer.getIfAvailable(ProblemRenderer::new));
    }

    @RestControllerAdvice
    static class OnRateLimitExceeded extends RejectionAdvice {
        OnRateLimitExceeded(ApplicationContext context) {
            super(RateLimitExceededException.class, context);
        }

        @ExceptionHandler
        ResponseEntity<byte[]> handle(RateLimitExceededException rejection) {
            return render(rejection);
        }
    }

    @RestControllerAdvice
    static class OnCircuitOpen extends RejectionAdvice {
        OnCircuitOpen(ApplicationContext context) {
            super(CircuitOpenException.class, context);
        }

        @ExceptionHandler
        ResponseEntity<byte[]> handle(CircuitOpenException rejection) {
            return render(rejection);
        }
    }

    @RestControllerAdvice
    static class OnCapacityExceeded extends RejectionAdvice {
        OnCapacityExceeded(ApplicationContext context) {
            super(CapacityExceededException.class, context);
        }

        @ExceptionHandler
        ResponseEntity<byte[]> handle(CapacityExceededException rejection) {
            return render(rejection);
        }
    }

    @RestControllerAdvice
    static class OnCallTimeout extends RejectionAdvice {
        OnCallTimeout(ApplicationContext context) {
            super(CallTimeoutException.class, context);
        }

        @ExceptionHandler
        ResponseEntity<byte[]> handle(CallTimeoutException rejection) {
            return render(rejection);
        }
    }

    @RestControllerAdvice
    static class OnMissingKey extends RejectionAdvice {
        OnMissingKey(ApplicationContext context) {
            super(MissingKeyException.class, context);
        }

        @ExceptionHandler
        ResponseEntity<byte[]> handle(MissingKeyException rejection) {
            return render(rejection);
        }
    }
}
