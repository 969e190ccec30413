package io.jetsnake.cli.tune;

import static java.util.stream.Collectors.joining;

import io.jetsnake.cli.output.Profile;
import io.jetsnake.cli.output.Table;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** A report as one page that needs nothing else: its charts are bars made of plain elements. */
final class HtmlReport {
    private static final String STYLE = """
            body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
            h1 { font-size: 1.5rem } h2 { font-size: 1.05rem; margin: 1.5rem 0 .4rem }
            pre { background: #eef6f0; border-left: 4px solid #1b7f4b; padding: .6rem 1rem; overflow: auto }
            .charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(20rem, 1fr)); gap: 0 2rem }
            .row { display: grid; grid-template-columns: 5rem 1fr 4.6rem; gap: .4rem; align-items: center; font-size: 13px }
            .row > :last-child, td, th { text-align: right; font-variant-numeric: tabular-nums }
            .track { position: relative; height: 13px }
            .bar { position: absolute; height: 100%; background: #9db4d0 } .chosen .bar { background: #1b7f4b }
            .range { position: absolute; top: 5px; height: 3px; background: #1c2430 } .chosen { font-weight: 600 }
            table { border-collapse: collapse; font-size: 13px } td, th { padding: .15rem .7rem; border-bottom: 1px solid #dde }
            .profile td:last-child, .profile th:last-child { text-align: left } .note { color: #556 }
            """;

    private HtmlReport() {}

    static String of(Report report) {
        Advice advice = report.advice();
        String recommendation = advice == null
                ? ""
                : "<h2>" + escaped(report.heading()) + "</h2><pre>"
                        + escaped(advice.recommended().setting().asCode()) + "</pre>";
        return "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
                + "<meta name=\"viewport\" content=\"width=device-width\"><title>Tuning " + escaped(report.handler())
                + "</title>"
                + "<style>\n" + STYLE + "</style></head><body>\n<h1>Tuning " + escaped(report.handler()) + "</h1>\n"
                + "<p>" + escaped(report.verdict()) + "</p>\n" + recommendation
                + "\n<div class=\"charts\">"
                + chart("Items a second", report, Measurement::itemsPerSecond)
                + chart("p99 latency, ms", report, Measurement::p99Millis)
                + chart("Memory, MiB", report, Measurement::memoryMiB)
                + "</div>\n<p class=\"note\">Each bar is workers &times; maximum batch size; the dark line is the range. "
                + escaped(report.method()) + "</p>\n<h2>All figures</h2>" + table(report.table(), "figures")
                + (report.profile().isEmpty()
                        ? ""
                        : "<h2>Where the handler spends its time</h2>"
                                + table(Profile.table(report.profile()), "profile"))
                + "</body></html>\n";
    }

    private static String chart(String title, Report report, Function<Measurement, Spread> figure) {
        double scale = 100
                / Math.max(
                        1e-9,
                        report.measurements().stream()
                                .map(figure)
                                .mapToDouble(Spread::max)
                                .max()
                                .orElse(0));
        StringBuilder html = new StringBuilder("<section><h2>" + title + "</h2>\n");
        for (Measurement row : report.measurements()) {
            Spread value = figure.apply(row);
            html.append(String.format(
                    Locale.ROOT,
                    "<div class=\"row%s\"><span>%d &times; %s</span><div class=\"track\"><div class=\"bar\" style=\"width:%.1f%%\"></div>"
                            + "<div class=\"range\" style=\"left:%.1f%%;width:%.1f%%\"></div></div><span>%s</span></div>%n",
                    report.advice() != null && row.equals(report.advice().recommended()) ? " chosen" : "",
                    row.setting().parallelism(),
                    row.setting().maximum(),
                    scale * value.median(),
                    scale * value.min(),
                    scale * (value.max() - value.min()),
                    Spread.rounded(value.median())));
        }
        return html.append("</section>").toString();
    }

    private static String table(Table table, String styleClass) {
        List<List<String>> rows = table.rows();
        return "<table class=\"" + styleClass + "\">" + row(rows.get(0), "th")
                + rows.stream().skip(1).map(cells -> row(cells, "td")).collect(joining()) + "</table>\n";
    }

    private static String row(List<String> cells, String tag) {
        return cells.stream()
                .map(cell -> "<" + tag + ">" + escaped(cell) + "</" + tag + ">")
                .collect(joining("", "<tr>", "</tr>\n"));
    }

    private static String escaped(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }
}
