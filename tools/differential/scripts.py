"""Composes an ordinary matplotlib script from a seed."""

from __future__ import annotations

from dataclasses import dataclass

from tools.differential import plots
from tools.differential.draft import QUANTITIES, Draft, Panel
from tools.differential.extras import ADDITIONS, RELABELLINGS
from tools.differential.parts import PAGE, Connector, Part

_GRIDS = [(1, 1)] * 11 + [(1, 2)] * 5 + [(2, 1)] * 2 + [(1, 3), (2, 2)]
_LAYOUTS = ["no_layout", "tight_layout", "constrained_layout", "tight_box"]
_SLOTS = [170, 230, 230, 230, 252, 345, 470]  # pt
_LEAST_PANEL = 110  # pt of the slot for each column of panels


@dataclass(frozen=True)
class Script:
    seed: int
    source: str  # it saves NAME.pdf
    parts: list[Part]
    idioms: list[str]
    slot: int  # pt
    caption: int  # pt

    @property
    def name(self) -> str:
        return f"seed{self.seed}"


def compose(seed: int) -> Script:
    draft = Draft(seed)
    draft.write(f"rng = np.random.default_rng({seed})")
    if draft.chance(0.25):
        draft.write(f'plt.rcParams["font.size"] = {draft.random.choice([9, 12])}')
    else:  # these are matplotlib's own sizes
        draft.write('plt.rcParams.update({"font.size": 10, "axes.titlesize": "large"})')
    if draft.chance(0.05):
        columns, options = 1, _image_that_fills_the_page(draft)
    else:
        rows, columns = draft.random.choice(_GRIDS)
        options = _grid(draft, rows, columns)
    draft.write(f'fig.savefig("seed{seed}.pdf"{options})')
    slot = draft.random.choice([width for width in _SLOTS if width >= _LEAST_PANEL * columns])
    source = "\n".join([*sorted(draft.imports), "", *draft.lines, ""])
    return Script(seed, source, draft.parts, draft.idioms, slot, draft.random.choice([8, 8, 9, 10]))


def _image_that_fills_the_page(draft: Draft) -> str:
    draft.idioms.append("image_fills_page")
    panel = Panel(draft.face(), draft.random.choice([4, 6, 9]), draft.random.choice([3, 4]))
    draft.write(f"""
        fig = plt.figure(figsize=({panel.width}, {panel.height}), facecolor="{PAGE}")
        ax = fig.add_axes((0, 0, 1, 1), facecolor="{panel.frame}")
    """)
    plots.micrograph(draft, panel)
    draft.axis("ax", "x", panel.frame)
    draft.axis("ax", "y", panel.frame)
    return ""


def _grid(draft: Draft, rows: int, columns: int) -> str:
    """Write a figure of panels, and return further arguments for savefig."""
    width = round(draft.random.uniform(4, 14 if columns == 1 else 6), 1)
    height = round(draft.random.uniform(3, 6.5 if rows == 1 else 3.8), 1)
    layout = draft.random.choice(_LAYOUTS)
    draft.idioms.append(layout)
    has_several = rows * columns > 1
    whole = draft.random.choice(["", "", "shared_axes", "connector", "figure_legend", "crop"])
    whole = whole if has_several else ""
    arguments = f'figsize=({width * columns:g}, {height * rows:g}), facecolor="{PAGE}"'
    if layout == "constrained_layout":
        arguments += ', layout="constrained"'
    if whole == "shared_axes":
        arguments += ", sharex=True, sharey=True"
    draft.write(f"fig, axes = plt.subplots({rows}, {columns}, squeeze=False, {arguments})")
    draft.write("points, noted = [], []")
    panels = [Panel(draft.face(), 0.8 * width, 0.8 * height) for _ in range(rows * columns)]
    for index, panel in enumerate(panels):
        draft.lines.append("")
        draft.write(f'ax = axes.flat[{index}]\nax.set_facecolor("{panel.frame}")')
        _panel(draft, panel, whole)
    draft.lines.append("")
    if whole:
        draft.idioms.append(whole)
    if whole == "figure_legend":
        keys = "*ax.get_legend_handles_labels()"
        draft.legend("fig.legend", keys, 'loc="upper center"', "ncols=4")
    if layout == "tight_layout":
        draft.write("fig.tight_layout()")
    _in_figure_coordinates(draft, panels, whole == "connector")
    if whole == "crop":
        draft.write("""
            fig.canvas.draw()
            crop = axes.flat[0].get_tightbbox().transformed(fig.dpi_scale_trans.inverted())
        """)
        return ", bbox_inches=crop.padded(0.03)"
    return ', bbox_inches="tight"' if layout == "tight_box" else ""


def _panel(draft: Draft, panel: Panel, whole: str) -> None:
    def use(idiom: plots.Idiom) -> None:
        draft.idioms.append(idiom.__name__)
        idiom(draft, panel)

    if whole == "shared_axes":
        use(plots.error_bars)
    elif whole in ("connector", "figure_legend"):
        use(draft.random.choice([plots.curves, plots.log_scale, plots.error_bars]))
    else:
        use(draft.random.choice(plots.PLOTS))
    if whole == "connector":
        draft.write("points.append((ax, (x[6], y[6])))")
    if panel.has_points and draft.chance(0.75):
        use(draft.random.choice(ADDITIONS))
    if panel.plain and whole != "shared_axes" and draft.chance(0.5):
        use(draft.random.choice(RELABELLINGS))
    if panel.has_keys and whole != "figure_legend" and draft.chance(0.6):
        beside = 'loc="upper left", bbox_to_anchor=(1.02, 1)'
        places = ['loc="best"', 'loc="upper left"', 'loc="upper left", ncols=2', beside]
        draft.legend("ax.legend", draft.random.choice(places))
    for setter in ("set_xlabel", "set_ylabel", "set_title"):
        if draft.chance(0.6):
            words = draft.random.choice(QUANTITIES)
            draft.write(f'ax.{setter}("{words}", color="{draft.text()}")')
    draft.axis("ax", "x", panel.frame, panel.x, panel.styled.get("x", ""))
    draft.axis("ax", "y", panel.frame, panel.y, panel.styled.get("y", ""))
    for name, colour in panel.styled.items():
        draft.write(f'ax.get_{name}ticklabels()[3].set(color="{colour}", fontweight="bold")')


def _in_figure_coordinates(draft: Draft, panels: list[Panel], connects: bool) -> None:
    """Add what a script places by where its data now stand in the figure."""
    has_note = "note_in_figure_coordinates" in draft.idioms
    if not connects and not has_note:
        return
    draft.write("""
        fig.canvas.draw()
        fig.set_layout_engine("none")
        def in_figure(ax, point):
            return fig.transFigure.inverted().transform(ax.transData.transform(point))
    """)
    if has_note:
        draft.write("""
            for ax, point, colour in noted:
                fig.text(*in_figure(ax, point), "Peak", ha="center", va="center", color=colour)
        """)
    if not connects:
        return
    colour = draft.ink()
    draft.parts.append(Connector(colour, panels[0].frame, panels[1].frame))
    if draft.chance(0.7):
        draft.write(f"""
            ends = in_figure(*points[0]), in_figure(*points[1])
            fig.add_artist(plt.Line2D(*zip(*ends), color="{colour}"))
        """)
    else:
        draft.imports.add("from matplotlib.patches import ConnectionPatch")
        draft.write(f"""
            (a, start), (b, end) = points[:2]
            fig.add_artist(ConnectionPatch(start, end, a.transData, b.transData, color="{colour}"))
        """)
