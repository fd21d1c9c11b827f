"""The pieces of the generated pages."""

import textwrap


def table(heads, rows):
    lines = [heads, ["---"] * len(heads), *rows]
    cells = ([str(cell).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def prose(text):
    return textwrap.fill(" ".join(text.split()), 100, break_on_hyphens=False)
