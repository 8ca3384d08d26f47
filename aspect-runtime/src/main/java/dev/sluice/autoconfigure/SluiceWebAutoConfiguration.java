package dev.sluice.autoconfigure;

import dev.sluice.RejectionRenderer;
import dev.sluice.internal.config.plan.Planner;
import dev.sluice.internal.engine.pipeline.Pipeline;
import dev.sluice.internal.entry.http.ProblemJsonRenderer;
import dev.sluice.internal.entry.http.RejectionResponses;
import dev.sluice.internal.entry.http.TomcatPeerRecorder;
import dev.sluice.internal.entry.http.advice.RejectionAdvice;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.util.function.SingletonSupplier;

/** Turns rejections into HTTP responses, for controllers and routes. */
@AutoConfiguration(after = SluiceAutoConfiguration.class)
@ConditionalOnWebApplication
@ConditionalOnBean(Pipeline.class)
@Import({
    RejectionAdvice.OnRateLimitExceeded.class,
    RejectionAdvice.OnCircuitOpen.class,
    RejectionAdvice.OnCapacityExceeded.class,
    RejectionAdvice.OnCallTimeout.class,
    RejectionAdvice.OnInvalidCost.class,
    RejectionAdvice.OnMissingKey.class
})
public class SluiceWebAutoConfiguration {

    @Bean
    RejectionResponses sluiceRejections(ObjectProvider<RejectionRenderer> renderer) {
        return new RejectionResponses(renderer.getIfAvailable(ProblemJsonRenderer::new));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(
            name = {"org.apache.catalina.Valve", "org.springframework.boot.web.server.WebServerFactoryCustomizer"})
    static class OnTomcat {

        /** The server is created before most beans, so the planner is looked up at the first request. */
        @Bean
        TomcatPeerRecorder sluiceTomcatPeerRecorder(ObjectProvider<Planner> planners) {
            SingletonSupplier<Planner> planner = SingletonSupplier.of(planners::getObject);
            return new TomcatPeerRecorder(() -> planner.obtain().settings().addresses());
        }
    }
}
