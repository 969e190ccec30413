"""Draws the throughput section's figures: ``chart.py FIGURES.json CHART.png``."""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

STYLES = {
    "official module": ("#0072b2", "o"),
    "PySpark": ("#e69f00", "s"),
    "PyFlink, process": ("#009e73", "^"),
    "PyFlink, thread": ("#cc79a7", "v"),
    "bare Python": ("#777777", "D"),
}

if __name__ == "__main__":
    rates = json.loads(Path(sys.argv[1]).read_text())
    figure = Figure(figsize=(9, 5.2), layout="constrained")
    axes = figure.subplots()
    axes.axvline(1, color="black", linewidth=2, label="Jetsnake")
    for contender, (colour, marker) in STYLES.items():
        points = [(r[contender] / r["Jetsnake"], row) for row, r in enumerate(rates.values()) if r.get(contender)]
        if points:
            axes.scatter(*zip(*points), color=colour, marker=marker, label=contender, zorder=3)
    axes.set_yticks(range(len(rates)), list(rates))
    axes.invert_yaxis()
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.set_xlabel("Items a second, as a multiple of Jetsnake's (further left is slower)")
    axes.grid(color="#e5e5e5")
    figure.legend(loc="outside upper center", ncols=6, frameon=False, columnspacing=1)
    figure.savefig(sys.argv[2], dpi=100)
