package dev.sluice.test;

import dev.sluice.Limiters;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.TestExecutionListener;

/** Resets all limits and breakers before each test under {@link AutoConfigureSluice}. */
final class ResetListener implements TestExecutionListener {

    @Override
    public void beforeTestMethod(TestContext test) {
        if (TestContextAnnotationUtils.hasAnnotation(test.getTestClass(), AutoConfigureSluice.class)) {
            test.getApplicationContext().getBean(Limiters.class).resetAll();
        }
    }
}
