package dev.sluice.autoconfigure;

import dev.sluice.internal.engine.pipeline.Pipeline;
import dev.sluice.internal.entry.CallAdmitter;
import dev.sluice.internal.entry.context.CallThreads;
import dev.sluice.internal.entry.method.CallRunner;
import dev.sluice.internal.entry.reactor.ReactiveCallRunner;
import dev.sluice.internal.entry.reactor.ReactivePipeline;
import dev.sluice.internal.entry.reactor.ReactiveRequestLookup;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.core.annotation.Order;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Guards reactive methods when Reactor is on the class path. */
@AutoConfiguration(after = SluiceAutoConfiguration.class)
@ConditionalOnClass(Mono.class)
@ConditionalOnBean(Pipeline.class)
public class SluiceReactorAutoConfiguration {

    @Bean
    ReactivePipeline sluiceReactivePipeline(CallAdmitter admitter) {
        return new ReactivePipeline(admitter);
    }

    @Bean
    @Order(0)
    CallRunner sluiceReactiveCallRunner(
            ReactivePipeline pipeline, ObjectProvider<ReactiveRequestLookup> requestLookup) {
        return new ReactiveCallRunner(pipeline, requestLookup.getIfAvailable(() -> ReactiveRequestLookup.NONE));
    }

    @Bean
    CallThreads.EventLoops sluiceEventLoops() {
        return Schedulers::isInNonBlockingThread;
    }
}
