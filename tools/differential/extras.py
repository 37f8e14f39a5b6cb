"""What scripts add to a plot: other tick labels, further axes, notes and tables."""

from __future__ import annotations

from tools.differential.draft import QUANTITIES, Draft, Panel
from tools.differential.parts import Connector
from tools.differential.plots import Idiom


def _take_plain_axis(draft: Draft, panel: Panel) -> str:
    name = draft.random.choice(sorted(panel.plain))
    panel.plain.remove(name)
    return name


def relabelled_ticks(draft: Draft, panel: Panel) -> None:
    name = _take_plain_axis(draft, panel)
    label = draft.random.choice(["{100 * t:g}%", "{t:g}k", "{2 * t:g}"])
    draft.write(f'ax.set_{name}ticklabels([f"{label}" for t in ax.get_{name}ticks()])')


def formatter_by_position(draft: Draft, panel: Panel) -> None:
    name = _take_plain_axis(draft, panel)
    draft.write(f"""
        ax.{name}axis.set_major_formatter(
            lambda value, pos, words=[f"{{t:g}}" for t in ax.get_{name}ticks()]: (
                words[pos] if pos is not None and pos < len(words) else ""
            )
        )
    """)


def formatter_by_value(draft: Draft, panel: Panel) -> None:
    name = _take_plain_axis(draft, panel)
    draft.write(f'ax.{name}axis.set_major_formatter("{{x:g}}%")')


def styled_tick(draft: Draft, panel: Panel) -> None:
    panel.styled[_take_plain_axis(draft, panel)] = draft.ink()


def every_other_label(draft: Draft, panel: Panel) -> None:
    name = _take_plain_axis(draft, panel)
    draft.write(f"plt.setp(ax.get_{name}ticklabels()[::2], visible=False)")


def inverted_axis(draft: Draft, panel: Panel) -> None:
    draft.write(f"ax.invert_{_take_plain_axis(draft, panel)}axis()")


def twin_axis(draft: Draft, panel: Panel) -> None:
    draft.write(f"""
        twin = ax.twinx()
        twin.plot(x, 500 * rng.random(len(x)), "d-", color="{draft.series(panel.frame)}")
        twin.set_ylabel("{draft.random.choice(QUANTITIES)}", color="{draft.text()}")
    """)
    draft.axis("twin", "y", panel.frame)


def secondary_axis(draft: Draft, panel: Panel) -> None:
    draft.write('top = ax.secondary_xaxis("top", functions=(lambda v: 4 * v, lambda v: v / 4))')
    draft.axis("top", "x", panel.frame)


def inset(draft: Draft, panel: Panel) -> None:
    face = draft.face()
    draft.write(f"""
        inset = ax.inset_axes((0.6, 0.15, 0.35, 0.3), facecolor="{face}")
        inset.plot(np.arange(8), rng.uniform(0, 9, 8), color="{draft.series(face)}")
    """)
    draft.axis("inset", "x", face)
    draft.axis("inset", "y", face)


def arrow(draft: Draft, panel: Panel) -> None:
    colour = draft.ink()
    draft.parts.append(Connector(colour, None, panel.frame))
    place = draft.random.choice(
        ['(-40, 25), textcoords="offset points"', '(0.3, 0.85), textcoords="axes fraction"']
    )
    draft.write(f"""
        arrow = dict(arrowstyle="->", color="{colour}", shrinkB=0, linewidth=0.6)
        ax.annotate("Onset", (x[-2], y[-2]), {place}, arrowprops=arrow, color="{draft.text()}")
    """)


def note(draft: Draft, panel: Panel) -> None:
    colour = draft.text(panel.frame, (0, 1))
    draft.write(f'ax.text(x[2], y[2], "r = -0.62", ha="center", va="bottom", color="{colour}")')


def note_in_figure_coordinates(draft: Draft, panel: Panel) -> None:
    """The script finishes this once the axes have their places: see `scripts`."""
    draft.write(f'noted.append((ax, (x[1], y[1]), "{draft.text(panel.frame, (0, 1))}"))')


def table_under_axis(draft: Draft, panel: Panel) -> None:
    cells = [draft.text(panel.frame, (0,)) for _ in range(3)]
    if draft.chance(0.5):
        draft.write(f"""
            table = ax.table([["240", "131", "58"]], cellLoc="center", bbox=(0, -0.4, 1, 0.12))
            for column, colour in enumerate({cells}):
                table[0, column].get_text().set_color(colour)
        """)
    else:
        draft.write(f"""
            under = dict(xycoords=ax.get_xaxis_transform(), textcoords="offset points", ha="center")
            for at, count, colour in zip(x[[0, len(x) // 2, -1]], (240, 131, 58), {cells}):
                ax.annotate(count, (at, 0), (0, -48), color=colour, **under)
        """)


# These need an axis that is still plain.
RELABELLINGS: list[Idiom] = [
    relabelled_ticks, formatter_by_position, formatter_by_value, styled_tick, every_other_label,
    inverted_axis,
]  # fmt: skip
# These need the script's `x` and `y`.
ADDITIONS: list[Idiom] = [
    twin_axis, secondary_axis, inset, arrow, note, note_in_figure_coordinates, table_under_axis,
]  # fmt: skip
