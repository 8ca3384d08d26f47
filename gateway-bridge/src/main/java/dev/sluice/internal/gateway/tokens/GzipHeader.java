package dev.sluice.internal.gateway.tokens;

/** Finds the end of a gzip member's header (RFC 1952), one byte at a time. */
final class GzipHeader {

    private static final int FIXED_LENGTH = 10;
    private static final int FLAGS_POSITION = 3;

    private static final int CHECKSUM = 2;
    private static final int EXTRA = 4;
    private static final int NAME = 8;
    private static final int COMMENT = 16;

    private int position;

    /** The flags of the optional parts that have not been passed yet. */
    private int parts;

    private int extraLength;
    private int toSkip;

    /** @param preceding the number of bytes before the header, such as an earlier member's trailer */
    GzipHeader(int preceding) {
        this.position = -preceding;
    }

    boolean isComplete() {
        return position >= FIXED_LENGTH && parts == 0 && toSkip == 0;
    }

    void accept(byte next) {
        if (position < FIXED_LENGTH) {
            if (position++ == FLAGS_POSITION) {
                parts = next & (CHECKSUM | EXTRA | NAME | COMMENT);
            }
        } else if (toSkip > 0) {
            toSkip--;
        } else if ((parts & EXTRA) != 0) {
            if (position++ == FIXED_LENGTH) {
                extraLength = next & 0xFF;
            } else {
                toSkip = extraLength | (next & 0xFF) << 8;
                parts &= ~EXTRA;
            }
        } else if ((parts & (NAME | COMMENT)) != 0) {
            if (next == 0) {
                parts &= (parts & NAME) != 0 ? ~NAME : ~COMMENT;
            }
        } else {
            // This is the first of the checksum's two bytes.
            parts = 0;
            toSkip = 1;
        }
    }
}
