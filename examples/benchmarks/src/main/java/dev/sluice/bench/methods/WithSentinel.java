package dev.sluice.bench.methods;

import com.alibaba.csp.sentinel.annotation.SentinelResource;
import com.alibaba.csp.sentinel.annotation.aspectj.SentinelResourceAspect;
import com.alibaba.csp.sentinel.slots.block.RuleConstant;
import com.alibaba.csp.sentinel.slots.block.degrade.DegradeRule;
import com.alibaba.csp.sentinel.slots.block.degrade.DegradeRuleManager;
import com.alibaba.csp.sentinel.slots.block.flow.param.ParamFlowRule;
import com.alibaba.csp.sentinel.slots.block.flow.param.ParamFlowRuleManager;
import dev.sluice.bench.harness.Apps;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.WebApplicationType;

/** Sentinel's annotation, with a rule for each value of the argument. */
public class WithSentinel {

    static Annotated start() {
        // Its start-up messages would go to standard output, which is for the table.
        PrintStream out = System.out;
        System.setOut(System.err);
        System.setProperty("csp.sentinel.log.dir", "examples/benchmarks/target/sentinel");
        ParamFlowRuleManager.loadRules(List.of(
                new ParamFlowRule("strict").setParamIdx(0).setCount(5).setDurationInSec(3600),
                new ParamFlowRule("keyed").setParamIdx(0).setCount(100_000_000),
                new ParamFlowRule("both").setParamIdx(0).setCount(100_000_000)));
        DegradeRuleManager.loadRules(Stream.of("both", "failing")
                .map(name -> new DegradeRule(name)
                        .setGrade(RuleConstant.DEGRADE_GRADE_EXCEPTION_RATIO)
                        .setCount(0.5)
                        .setTimeWindow(10))
                .toList());
        System.setOut(out);
        var context = Apps.start(
                WebApplicationType.NONE, List.of(Apps.AOP), List.of(WithSentinel.class, SentinelResourceAspect.class));
        WithSentinel bean = context.getBean(WithSentinel.class);
        return new Annotated("Sentinel", context, Map.of(Annotated.KEYED, bean::keyed, Annotated.BOTH, bean::both))
                .checked(bean::strict)
                .tripped(bean::failing);
    }

    @SentinelResource("strict")
    public String strict(String user) {
        return user;
    }

    @SentinelResource("keyed")
    public String keyed(String user) {
        return user;
    }

    @SentinelResource("both")
    public String both(String user) {
        return user;
    }

    @SentinelResource("failing")
    public void failing(Runnable count) {
        count.run();
        throw new IllegalStateException();
    }
}
