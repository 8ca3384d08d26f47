package dev.sluice.internal.config.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeParserTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            100/1m              | 100/1m
            100/min             | 100/1m
            100 / Minute        | 100/1m
            100 per minute      | 100/1m
            100 requests/minute | 100/1m
            100/PT1M            | 100/1m
            100/60s             | 100/1m
            "100/1m"            | 100/1m
            1,000/h             | 1000/1h
            1_000/1h            | 1000/1h
            1 000 000/day       | 1000000/1d
            10r/s               | 10/1s
            10/S                | 10/1s
            5/1h30m             | 5/90m
            5/0.5s              | 5/500ms
            5/P1DT12H           | 5/36h
            1/year              | 1/1y
            0/s                 | 0/1s
            """)
    void readsRatesAsPeopleTypeThem(String text, String meaning) {
        assertThat(TimeParser.rate(text)).hasToString(meaning);
        assertThat(TimeParser.rate("\uFEFF " + text.replace(' ', '\u00A0') + " \r"))
                .hasToString(meaning);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1,5/s           | 3/2s
            1.000/s         | 1000/1s
            -1/s            | from 0
            2000000000000/s | 10^12
            100/1M          | 1m or 1month
            100             | 100/1m
            100/60          | 100/1m
            100/fortnight   | 100/1m
            100/1m/5s       | 100/1m
            100/0s          | from 1ms
            1/101y          | 100 years
            """)
    void showsARightFormForWhatItCannotBeSureOf(String text, String hint) {
        assertThatThrownBy(() -> TimeParser.rate(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(hint);
    }

    @ParameterizedTest
    @CsvSource({"30s, PT30S", "30 Seconds, PT30S", "1.5m, PT1M30S", "PT0.25S, PT0.25S", "250MS, PT0.25S"})
    void readsDurations(String text, Duration meaning) {
        assertThat(TimeParser.duration(text)).isEqualTo(meaning);
    }

    @ParameterizedTest
    @ValueSource(strings = {"30", "s", "0s", "-5s", "1,5s"})
    void aDurationNeedsANumberAndAUnit(String text) {
        assertThatThrownBy(() -> TimeParser.duration(text)).hasMessageContaining("such as 30s");
    }
}
