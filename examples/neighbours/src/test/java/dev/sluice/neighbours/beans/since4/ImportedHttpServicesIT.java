package dev.sluice.neighbours.beans.since4;

import dev.sluice.neighbours.beans.since3.HttpInterfacesIT;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.web.client.support.RestClientHttpServiceGroupConfigurer;
import org.springframework.web.reactive.function.client.support.WebClientHttpServiceGroupConfigurer;
import org.springframework.web.service.registry.HttpServiceGroup;
import org.springframework.web.service.registry.ImportHttpServices;

/** The same clients, registered by {@code @ImportHttpServices}. */
class ImportedHttpServicesIT extends HttpInterfacesIT {

    @ImportHttpServices(
            group = "blocking",
            types = {Stock.class, Prices.class, Offers.class})
    @ImportHttpServices(group = "reactive", types = Reviews.class, clientType = HttpServiceGroup.ClientType.WEB_CLIENT)
    static class Imports {
        @Bean
        RestClientHttpServiceGroupConfigurer blockingUrl(@Value("${partner}") String url) {
            return groups -> groups.forEachClient((group, client) -> client.baseUrl(url));
        }

        @Bean
        WebClientHttpServiceGroupConfigurer reactiveUrl(@Value("${partner}") String url) {
            return groups -> groups.forEachClient((group, client) -> client.baseUrl(url));
        }
    }

    @Override
    protected Class<?> clients() {
        return Imports.class;
    }
}
