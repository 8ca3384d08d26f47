package dev.sluice.servlet;

import dev.sluice.aop.Threads;
import dev.sluice.http.ClientAddresses;
import dev.sluice.http.HeaderStyle;
import dev.sluice.settings.SluiceProperties;
import dev.sluice.web.SluiceWebAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Lets expressions see the servlet request, and its response get the headers. */
@AutoConfiguration(after = SluiceWebAutoConfiguration.class)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnBean(ClientAddresses.class)
public class SluiceServletAutoConfiguration {

    @Bean
    Threads.Requests sluiceServletRequests(ClientAddresses addresses, Environment environment) {
        HeaderStyle style = SluiceProperties.from(environment).http().headers();
        return () -> ServletCaller.current(addresses, style);
    }
}
