package dev.sluice.reactor;

import dev.sluice.aop.CallAdmitter;
import dev.sluice.aop.Flow;
import dev.sluice.aop.Threads;
import dev.sluice.autoconfigure.SluiceAutoConfiguration;
import dev.sluice.pipeline.Pipeline;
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
    Flow sluiceReactiveFlow(ReactivePipeline pipeline, ObjectProvider<ContextCaller> contextCaller) {
        return new ReactiveFlow(pipeline, contextCaller.getIfAvailable(() -> ContextCaller.NONE));
    }

    @Bean
    Threads.EventLoops sluiceEventLoops() {
        return Schedulers::isInNonBlockingThread;
    }
}
