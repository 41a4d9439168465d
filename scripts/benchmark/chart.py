"""The results as a bar chart."""

from .measure import Contender

ROW, LEFT, WIDTH = 20, 160, 490


def svg(races: dict[str, list[Contender]]) -> str:
    """Each race has its own scale."""
    parts, y = [], 0
    for title, contenders in races.items():
        y += ROW + 8
        parts.append(f'<text x="8" y="{y}" font-weight="bold">{title}</text>')
        slowest = max(contender.median("seconds") for contender in contenders)
        for contender in contenders:
            y += ROW
            seconds = contender.median("seconds")
            length = round(WIDTH * seconds / slowest)
            colour = "#1f6feb" if contender.name == "ocl-setup" else "#9aa4af"
            parts += [
                f'<text x="16" y="{y}">{contender.name}</text>',
                f'<rect x="{LEFT}" y="{y - 12}" width="{length}" height="15" fill="{colour}"/>',
                f'<text x="{LEFT + length + 6}" y="{y}">{seconds:.2f} s</text>',
            ]
    size = f'width="{LEFT + WIDTH + 70}" height="{y + 12}"'
    start = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    return "\n".join([start, f'<rect {size} fill="white"/>', *parts, "</svg>", ""])
