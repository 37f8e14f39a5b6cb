"""Kinds of plot. Each draws on the script's `ax`, and says in the panel what it made of it."""

from __future__ import annotations

from collections.abc import Callable

from tools.differential.draft import Draft, Panel
from tools.differential.parts import Legend, ScaleBar

Idiom = Callable[[Draft, Panel], None]
_PANDAS, _SEABORN = "import pandas as pd", "import seaborn as sns"
_DATES = "import matplotlib.dates as mdates"


def curves(draft: Draft, panel: Panel, x: str = "", y: str = "") -> None:
    end, height = draft.random.choice([1, 10, 50, 360, 2000]), draft.random.choice([1, 8, 100, 900])
    draft.write(f"x = {x or f'np.linspace(0, {end}, 12)'}")
    for name in draft.names(draft.random.randint(1, 4)):
        style = draft.random.choice(["-", "--", "o-", "s--", "^:"])
        draft.write(f"""
            y = {y or f"{height} * rng.random(len(x)).cumsum() / len(x)"}
            ax.plot(x, y, "{style}", color="{draft.series(panel.frame)}", label="{name}")
        """)
    panel.has_keys = panel.has_points = True


def log_scale(draft: Draft, panel: Panel) -> None:
    decades = draft.random.choice([1.2, 3, 6, 12])
    curves(draft, panel, "np.logspace(0, 4, 12)", f"10 ** np.sort(rng.uniform(-1, {decades}, 12))")
    draft.write('ax.set(xscale="log", yscale="log")')
    panel.plain = set()


def symlog_scale(draft: Draft, panel: Panel) -> None:
    curves(draft, panel, y="np.sinh(np.linspace(-7, 9, 12)) * rng.uniform(0.5, 2)")
    draft.write('ax.set_yscale("symlog")')
    panel.plain = {"x"}


def offset(draft: Draft, panel: Panel) -> None:
    values = ["1e5 + 3 * rng.random(12)", "4e7 * rng.random(12)", "3e-7 * rng.random(12)"]
    curves(draft, panel, y=draft.random.choice(values))
    if draft.chance(0.4):
        draft.write('ax.ticklabel_format(axis="y", useMathText=True)')
    panel.plain = {"x"}


def years(draft: Draft, panel: Panel) -> None:
    count = min(21, int(2.2 * panel.width) + 1)
    curves(draft, panel, f"np.arange(2000, {2000 + count})")
    fixed = "ax.set_xticks(x)"
    located = f"ax.xaxis.set_major_locator(plt.MaxNLocator({count + 1}, integer=True))"
    draft.write(draft.random.choice([fixed, located]))
    panel.plain = {"y"}


def _dated(draft: Draft, panel: Panel, step: int) -> None:
    start = f"2018-{draft.random.randint(1, 12):02}-20"
    curves(draft, panel, f'np.datetime64("{start}") + {step} * np.arange(12)')
    panel.x, panel.plain, panel.has_points = "dates", {"y"}, False


def concise_dates(draft: Draft, panel: Panel) -> None:
    monthly = draft.chance(0.6)
    _dated(draft, panel, int(6 * panel.width) if monthly else draft.random.choice([2, 20, 90]))
    draft.imports.add(_DATES)
    draft.write(f"""
        locator = mdates.{"MonthLocator" if monthly else "AutoDateLocator"}()
        ax.xaxis.set_major_locator(locator)
        ax.xaxis.set_major_formatter(mdates.ConciseDateFormatter(locator))
    """)


def auto_dates(draft: Draft, panel: Panel) -> None:
    _dated(draft, panel, draft.random.choice([3, 30, 300]))
    if panel.width < 7 or draft.chance(0.5):
        draft.write('plt.setp(ax.get_xticklabels(), rotation=30, ha="right")')


def pandas_dates(draft: Draft, panel: Panel) -> None:
    draft.imports.add(_PANDAS)
    step, names = draft.random.choice(["D", "MS", "QS"]), draft.names(2)
    colours = [draft.series(panel.frame) for _ in names]
    draft.write(f"""
        index = pd.date_range("2019-03-01", periods=30, freq="{step}")
        table = pd.DataFrame(rng.normal(size=(30, 2)).cumsum(axis=0), index, {names})
        table.plot(ax=ax, color={colours}, legend=False)
    """)
    panel.x, panel.plain, panel.has_keys = "dates", {"y"}, True


def pandas_bars(draft: Draft, panel: Panel) -> None:
    draft.imports.add(_PANDAS)
    rows, names = draft.names(draft.random.randint(3, 7)), draft.names(3)
    colours = [draft.series(panel.frame) for _ in names]
    draft.write(f"""
        table = pd.DataFrame(rng.uniform(1, 9, ({len(rows)}, 3)), {rows}, {names})
        table.plot.bar(ax=ax, color={colours}, stacked={draft.chance(0.5)}, rot=45, legend=False)
    """)
    panel.x, panel.plain, panel.has_keys = "names", {"y"}, True


def bars(draft: Draft, panel: Panel) -> None:
    names = draft.names(draft.random.randint(3, 8))
    draft.write(f"""
        heights = rng.uniform(0.2, 0.9, {len(names)})
        bars = ax.bar({names}, heights, color="{draft.series(panel.frame)}")
    """)
    if 1.2 * len(names) > panel.width:
        draft.write('plt.setp(ax.get_xticklabels(), rotation=45, ha="right")')
    if draft.chance(0.4):
        draft.write(f'ax.bar_label(bars, fmt="%.2f", color="{draft.text(panel.frame, (0,))}")')
    elif draft.chance(0.7):
        draft.idioms.append("bracket")
        line, stars = draft.series(panel.frame), draft.text(panel.frame, (0, 1))
        draft.write(f"""
            ax.plot([0, 0, 2, 2], [0.95, 1, 1, 0.95], color="{line}", linewidth=1)
            ax.text(1, 1.01, "p < 0.01", ha="center", va="bottom", color="{stars}")
            ax.set_ylim(0, 1.2)
        """)
    panel.x, panel.plain = "names", {"y"}


def numbered_categories(draft: Draft, panel: Panel) -> None:
    is_level = draft.chance(0.6)
    count = min(28, int(6 * panel.height if is_level else 2.2 * panel.width))
    draft.write(f"""
        names = [str(100 + n * n) for n in range({count})]
        lengths = rng.uniform(1, 30, {count})
        ax.{"barh" if is_level else "bar"}(names, lengths, color="{draft.series(panel.frame)}")
    """)
    if is_level:
        panel.y, panel.plain = "names", {"x"}
    else:
        panel.x, panel.plain = "names", {"y"}


def histogram(draft: Draft, panel: Panel) -> None:
    for name in draft.names(2):
        style = f'color="{draft.series(panel.frame)}", alpha=0.6, label="{name}"'
        draft.write(f"ax.hist(rng.normal(rng.uniform(40, 60), 9, 300), bins=10, {style})")
    panel.has_keys = True


def error_bars(draft: Draft, panel: Panel) -> None:
    band, points = draft.series(panel.frame), draft.series(panel.frame)
    draft.write(f"""
        x = np.arange(12) * 5.0
        y = rng.uniform(2, 4, 12).cumsum()
        ax.fill_between(x, y - 3, y + 3, color="{band}", alpha=0.2, label="Model")
        ax.errorbar(x, y, yerr=2, fmt="o", capsize=3, color="{points}", label="Measured")
    """)
    panel.has_keys = panel.has_points = True


def box_plot(draft: Draft, panel: Panel) -> None:
    names = draft.names(4)
    draft.write(f"""
        box = dict(color="{draft.series(panel.frame)}")
        samples = rng.normal(50, 12, (30, 4))
        ax.boxplot(samples, tick_labels={names}, orientation="horizontal", boxprops=box)
    """)
    panel.y, panel.plain = "names", {"x"}


def size_legend(draft: Draft, panel: Panel) -> None:
    colour, largest = draft.series(panel.frame), draft.random.choice([100, 200, 400])
    draft.write(f"""
        x, y = rng.uniform(0, 10, (2, 40))
        dots = ax.scatter(x, y, s=rng.uniform(10, {largest}, 40), color="{colour}", alpha=0.6)
        ax.margins(0.15)
    """)
    keys = f'*dots.legend_elements("sizes", num=3, color="{colour}")'
    if draft.chance(0.5):
        sizes = [largest // 4, largest // 2, largest]
        draft.write(f'keys = [ax.scatter([], [], s=s, color="{colour}") for s in {sizes}]')
        keys = f"keys, {[str(size) for size in sizes]}"
    draft.legend("ax.legend", keys, "labelspacing=1.2", sizes_of=colour)


def drawn_size_legend(draft: Draft, panel: Panel) -> None:
    """plotnine builds its legends from boxes in this way."""
    draft.imports.add("import matplotlib.offsetbox as boxes")
    colour, outline, labels = draft.series(panel.frame), draft.ink(), draft.ink()
    draft.parts.append(Legend(outline, labels, sizes_of=colour))
    draft.write(f"""
        x, y = np.tile(np.arange(8), 6), np.repeat(np.arange(6), 8)
        ax.scatter(x, y, s=rng.choice([100, 400], 48), color="{colour}")
        ax.margins(0.15)
        rows = []
        for size in (100, 400):
            key = boxes.DrawingArea(24, 24)
            key.add_artist(plt.Line2D([12], [12], marker="o", ms=size**0.5, color="{colour}"))
            label = boxes.TextArea(str(size), textprops=dict(color="{labels}"))
            rows.append(boxes.HPacker(children=[key, label], align="center", sep=4))
        legend = boxes.AnchoredOffsetbox("upper right", child=boxes.VPacker(children=rows))
        legend.patch.set_edgecolor("{outline}")
        ax.add_artist(legend)
    """)


def stacked_areas(draft: Draft, panel: Panel) -> None:
    names = draft.names(3)
    colours = [draft.series(panel.frame) for _ in names]
    draft.write(f"""
        layers = rng.uniform(100, 900, (3, 10))
        ax.stackplot(np.arange(1975, 2025, 5), layers, colors={colours}, labels={names})
    """)
    panel.has_keys = True


def violins(draft: Draft, panel: Panel) -> None:
    names = draft.names(3)
    draft.write(f"""
        for body in ax.violinplot(rng.normal(0, 0.02, (30, 3)), points=15)["bodies"]:
            body.set_color("{draft.series(panel.frame)}")
        ax.set_xticks([1, 2, 3], {names}, rotation=20)
    """)
    panel.x, panel.plain = "names", {"y"}


def _colour_bar(draft: Draft, *, may_relabel: bool = True) -> None:
    is_level = draft.chance(0.25)
    side, name = ("horizontal", "x") if is_level else ("vertical", "y")
    outline = draft.ink()
    draft.write(f"""
        bar = fig.colorbar(mapped, ax=ax, orientation="{side}")
        bar.outline.set_edgecolor("{outline}")
        bar.set_label("Intensity", color="{draft.text()}")
    """)
    if may_relabel and draft.chance(0.5):
        draft.idioms.append("relabelled_colour_bar")
        draft.write(f'bar.ax.set_{name}ticklabels([f"{{100 * t:g}}" for t in bar.get_ticks()])')
    draft.axis("bar.ax", name, outline)


def image(draft: Draft, panel: Panel) -> None:
    is_log = draft.chance(0.3)
    values = '10 ** rng.uniform(0, 5, (12, 16)), norm="log"' if is_log else "rng.random((12, 16))"
    aspect = draft.random.choice(["auto", "equal"])
    draft.write(f'mapped = ax.imshow({values}, aspect="{aspect}", extent=(0, 80, 0, 60))')
    _colour_bar(draft, may_relabel=not is_log)


def contours(draft: Draft, panel: Panel) -> None:
    draft.write("""
        u, v = np.meshgrid(np.linspace(-3, 3, 12), np.linspace(-2, 2, 10))
        mapped = ax.contourf(u, v, 4 * np.sin(u) * np.cos(v))
    """)
    _colour_bar(draft)


def micrograph(draft: Draft, panel: Panel) -> None:
    draft.imports.add("from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar")
    colour = draft.ink()
    draft.parts.append(ScaleBar(colour, panel.frame))
    draft.write(f"""
        ax.imshow(rng.random((20, 30)), cmap="Greys", vmax=4, aspect="auto")
        bar = AnchoredSizeBar(
            ax.transData, 6, "50 nm", "lower right", size_vertical=0.4, color="{colour}"
        )
        ax.add_artist(bar)
    """)
    panel.plain = set()


def seaborn_heat_map(draft: Draft, panel: Panel) -> None:
    draft.imports |= {_PANDAS, _SEABORN}
    rows, columns = draft.names(4), [f"S{n}" for n in range(1, 6)]
    numbers = draft.text(panel.frame, (0, 1))
    draft.write(f"""
        table = pd.DataFrame(rng.random((4, 5)), {rows}, {columns})
        notes = dict(annot=True, fmt=".1f", annot_kws=dict(color="{numbers}"))
        sns.heatmap(table, ax=ax, cmap="Greys", vmax=3, cbar=False, **notes)
        ax.tick_params(axis="y", rotation=0)
    """)
    panel.x, panel.y, panel.plain = "names", "names", set()


def seaborn_bars(draft: Draft, panel: Panel) -> None:
    draft.imports |= {_PANDAS, _SEABORN}
    doses, names = [1, 2, 5, 10, 20, 50, 100, 200][: int(2 * panel.width)], draft.names(2)
    colours = [draft.series(panel.frame) for _ in names]
    draft.write(f"""
        table = pd.DataFrame(dict(dose=np.repeat({doses}, 2), arm={names} * {len(doses)}))
        table["response"] = rng.uniform(5, 40, len(table))
        look = dict(palette={colours}, saturation=1, errorbar=None, legend=False)
        sns.barplot(table, x="dose", y="response", hue="arm", ax=ax, **look)
    """)
    draft.legend("ax.legend", "ax.containers", str(names))
    panel.x, panel.plain = "names", {"y"}


def seaborn_sizes(draft: Draft, panel: Panel) -> None:
    draft.imports.add(_SEABORN)
    colour = draft.series(panel.frame)
    draft.write(f"""
        x, y = rng.uniform(0, 10, (2, 30))
        weights = [10, 20, 40] * 10
        sns.scatterplot(x=x, y=y, size=weights, sizes=(30, 250), color="{colour}", ax=ax)
        ax.margins(0.15)
    """)
    draft.legend("ax.legend", sizes_of=colour)


PLOTS: list[Idiom] = [
    curves, log_scale, symlog_scale, offset, years, concise_dates, auto_dates, pandas_dates,
    pandas_bars, bars, numbered_categories, histogram, error_bars, box_plot, size_legend, image,
    contours, micrograph, seaborn_heat_map, seaborn_bars, seaborn_sizes, drawn_size_legend,
    stacked_areas, violins,
    # Some are listed again, to be chosen more often.
    curves, curves, curves, bars, years, concise_dates, numbered_categories,
]  # fmt: skip
