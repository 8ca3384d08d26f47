package dev.sluice.internal.store.algorithm;

import java.math.BigInteger;

/** The exact result of {@code (a·b + c) / d} for numbers that are not negative, however large the product. */
record MultiplyDivide(long quotient, long remainder) {

    private static final BigInteger LARGEST = BigInteger.valueOf(Long.MAX_VALUE / 2);

    static MultiplyDivide of(long a, long b, long c, long d) {
        long sum = a * b + c;
        if (Math.multiplyHigh(a, b) == 0 && a * b >= 0 && sum >= 0) {
            return new MultiplyDivide(sum / d, sum % d);
        }
        BigInteger[] result = BigInteger.valueOf(a)
                .multiply(BigInteger.valueOf(b))
                .add(BigInteger.valueOf(c))
                .divideAndRemainder(BigInteger.valueOf(d));
        return new MultiplyDivide(result[0].min(LARGEST).longValue(), result[1].longValue());
    }
}
