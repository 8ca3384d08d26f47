package dev.sluice.bench.plot;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Draws the leads in a page's tables as bars, so that the chart cannot disagree with them. */
public final class LeadChart {

    private static final Pattern LEAD = Pattern.compile("\\| ([^|]+) \\|.*\\| ([\\d.,]+)×(?: / ([\\d.,]+)×)? \\|");
    private static final Pattern LEFT_OUT = Pattern.compile("bytes|p99");
    private static final int ROW = 22;
    private static final int EVEN = 520;
    private static final int DOUBLING = 34;

    private LeadChart() {}

    public static String write(Path page, Path chart) {
        try {
            StringBuilder body = new StringBuilder();
            String heading = "";
            String secondWay = "";
            int y = 30;
            for (String line : Files.readAllLines(page)) {
                Matcher row = LEAD.matcher(line);
                heading = line.startsWith("## ") ? line.substring(3) : heading;
                secondWay = line.startsWith("| Measure |") ? line.split("\\|", -1)[3] : secondWay;
                if (row.matches() && !LEFT_OUT.matcher(row.group(1)).find()) {
                    if (!heading.isEmpty()) {
                        body.append(text(12, y += ROW + 6, "font-weight='bold'", heading));
                        heading = "";
                    }
                    body.append(bar(row.group(1).replace("`", ""), row.group(2), y += ROW));
                    if (row.group(3) != null) {
                        body.append(bar("… " + secondWay.strip().replace("`", ""), row.group(3), y += ROW));
                    }
                }
            }
            Files.writeString(chart, frame(y + ROW) + body + "</svg>\n");
            return "Wrote " + chart;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String frame(int height) {
        StringBuilder svg = new StringBuilder("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 920 " + height
                + "' font-family='sans-serif' font-size='13'>\n<rect width='100%' height='100%' fill='#fff'/>\n");
        svg.append(text(12, 22, "", "Sluice's lead on the best peer (log scale)"));
        for (int doublings = -2; doublings <= 10; doublings += 2) {
            int x = EVEN + doublings * DOUBLING;
            svg.append("<path d='M" + x + " 30V" + (height - 10) + "' stroke='" + (doublings == 0 ? "#555" : "#e3e3e3")
                    + "'/>\n");
            svg.append(
                    text(x, 22, "text-anchor='middle'", (doublings < 0 ? "¼" : String.valueOf(1 << doublings)) + "×"));
        }
        return svg.toString();
    }

    private static String bar(String title, String lead, int y) {
        int length = (int) Math.round(DOUBLING * Math.log(Double.parseDouble(lead.replace(",", ""))) / Math.log(2));
        return text(24, y, "", title)
                + "<rect x='" + (EVEN + Math.min(0, length)) + "' y='" + (y - 12) + "' width='" + Math.abs(length)
                + "' height='15' fill='" + (length < 0 ? "#d1452e" : "#1479b8") + "'/>\n"
                + text(EVEN + Math.max(0, length) + 6, y, "", lead + "×");
    }

    private static String text(int x, int y, String attributes, String text) {
        return "<text x='" + x + "' y='" + y + "' " + attributes + ">" + text + "</text>\n";
    }
}
