"""The chart in the manual, drawn from the last run."""

from bench.stage import ROOT

LEFT, WIDTH, ROW = 230, 420, 44
COLOURS = {True: ("#0f766e", "#5cb8ae"), False: ("#6b7280", "#b4b9c2")}


def draw(results):
    """`results` has each server's reads and writes a second."""
    top = max(max(rates) for rates in results.values())
    parts = [
        '<text x="12" y="22" font-weight="bold">Requests a second, one core, 16 callers</text>'
    ]
    for row, (name, rates) in enumerate(sorted(results.items(), key=lambda each: -each[1][0])):
        y = 40 + row * ROW
        parts.append(f'<text x="{LEFT - 10}" y="{y + 21}" text-anchor="end">{name}</text>')
        for label, rate, colour in zip(
            ("read", "write"), rates, COLOURS[name == "midcall"], strict=True
        ):
            width = round(WIDTH * rate / top)
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{width}" height="15" fill="{colour}"/>')
            parts.append(f'<text x="{LEFT + width + 6}" y="{y + 12}">{rate:,.0f} {label}</text>')
            y += 17
    size = f'width="{LEFT + WIDTH + 100}" height="{44 + len(results) * ROW}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} style="font: 13px sans-serif">'
    lines = [opening, f'<rect {size} fill="white"/>', *parts, "</svg>\n"]
    (ROOT / "docs/throughput.svg").write_text("\n".join(lines))
