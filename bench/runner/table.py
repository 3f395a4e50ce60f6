"""The results as Markdown tables."""

import statistics

from .jobs import Row


def mean_ratio(rows: list[Row], other: str | None = None) -> float | None:
    """How many times as fast as the peer, or as another reference, over the jobs that both ran."""
    times = [(row.others_ms.get(other) if other else row.peer_ms, row.ours_ms) for row in rows if not row.error]
    ratios = [theirs / ours for theirs, ours in times if theirs]
    return statistics.geometric_mean(ratios) if ratios else None


def milliseconds(value: float | None) -> str:
    return "" if value is None else f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def times(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.2f}x"


def verdict(row: Row) -> str:
    worst, name = max(((share, name) for name, share in row.differing.items()), default=(0, ""))
    if worst == 0:
        return "agree"
    return f"{'agree but for' if row.right else 'DIFFER in'} {worst:.3%} of {name}"


def render(cells: list[list[str]], numeric: range) -> str:
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    rule = ["-" * (width - 1) + (":" if i in numeric else "-") for i, width in enumerate(widths)]

    def text(row: list[str]) -> str:
        padded = (cell.rjust(widths[i]) if i in numeric else cell.ljust(widths[i]) for i, cell in enumerate(row))
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(text, [cells[0], rule, *cells[1:]]))


def basics(row: Row) -> list[str]:
    peer = milliseconds(row.peer_ms) + ("*" if row.stored_peer else "")
    return [row.name, milliseconds(row.ours_ms), peer, times(mean_ratio([row]))]


def job_table(rows: list[Row], others: list[str]) -> str:
    headings = ["Job", "Ours, ms", "Peer, ms", "Speed", *(h for other in others for h in (f"{other}, ms", "Speed"))]
    cells = [[*headings, "Compile, ms", "Peer", "Outputs"]]
    for row in rows:
        if row.error:
            cells.append([row.name, *[""] * (len(headings) + 1), "FAILED"])
            continue
        references = [c for o in others for c in (milliseconds(row.others_ms.get(o)), times(mean_ratio([row], o)))]
        cells.append([*basics(row), *references, milliseconds(row.compile_ms), row.note, verdict(row)])
    means = [cell for other in (None, *others) for cell in ("", times(mean_ratio(rows, other)))]
    cells.append(["Geometric mean", "", *means, "", "", ""])
    notes = [f"{row.name}: {row.error}" for row in rows if row.error]
    if any(row.stored_peer for row in rows):
        notes.append("* Stored from an earlier run: for tuning, not for reporting.")
    return "\n".join([render(cells, range(1, len(headings) + 1)), *notes])


def overhead_table(rows: list[Row]) -> str:
    cells = [["Overhead", "Ours, ms", "Peer, ms", "Speed", "Note"], *([*basics(row), row.note] for row in rows)]
    return render(cells, range(1, 4))
