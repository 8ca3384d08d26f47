package dev.sluice.internal.config.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.annotation.CircuitProtected;
import dev.sluice.annotation.RateLimited;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tells a contributor who adds an attribute which of its declarations is missing. */
class AttributesTest {

    @Test
    void everyAttributeOfALimitIsAPropertyAndHasAConstant() {
        assertAgree(RateLimited.class, LimitProperties.class, LimitProperties.ATTRIBUTES);
    }

    @Test
    void everyAttributeOfABreakerIsAPropertyAndHasAConstant() {
        assertAgree(CircuitProtected.class, BreakerProperties.class, BreakerProperties.ATTRIBUTES);
    }

    private static void assertAgree(Class<?> annotation, Class<?> properties, Attributes attributes) {
        List<String> constants = attributes.all().stream().map(Attribute::name).toList();
        Stream<String> components = Stream.of(properties.getRecordComponents())
                .filter(component -> component.getType() != Map.class)
                .map(RecordComponent::getName);

        assertThat(constants)
                .as("the constants of " + properties.getSimpleName())
                .containsAll(Stream.of(annotation.getDeclaredMethods())
                        .map(Method::getName)
                        .map(TextParser::dashed)
                        .toList());
        // In properties, the name is the key of the block.
        assertThat(Stream.concat(Stream.of("name"), components.map(TextParser::dashed)))
                .as("the components of " + properties.getSimpleName())
                .containsExactlyInAnyOrderElementsOf(constants);
    }
}
