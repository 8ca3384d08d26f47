package dev.sluice.web;

import dev.sluice.CallTimeoutException;
import dev.sluice.CapacityExceededException;
import dev.sluice.CircuitOpenException;
import dev.sluice.InvalidCostException;
import dev.sluice.MissingKeyException;
import dev.sluice.RateLimitExceededException;
import dev.sluice.RejectionRenderer;
import dev.sluice.autoconfigure.SluiceAutoConfiguration;
import dev.sluice.http.ProblemRenderer;
import dev.sluice.http.Rejections;
import dev.sluice.pipeline.Pipeline;
import dev.sluice.plan.Planner;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.ResponseEntity;
import org.springframework.util.function.SingletonSupplier;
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

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(
            name = {"org.apache.catalina.Valve", "org.springframework.boot.web.server.WebServerFactoryCustomizer"})
    static class OnTomcat {

        /** The server is made before most beans, so the planner is looked up at the first request. */
        @Bean
        TomcatArrivals sluiceTomcatArrivals(ObjectProvider<Planner> planners) {
            SingletonSupplier<Planner> planner = SingletonSupplier.of(planners::getObject);
            return new TomcatArrivals(() -> planner.obtain().settings().addresses());
        }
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
    static class OnInvalidCost extends RejectionAdvice {
        OnInvalidCost(ApplicationContext context) {
            super(InvalidCostException.class, context);
        }

        @ExceptionHandler
        ResponseEntity<byte[]> handle(InvalidCostException rejection) {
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
