"""Reading a brief."""


def section(text, heading):
    return text.partition(f"\n## {heading}")[2].partition("\n## ")[0]


def users_lines(text):
    return "\n".join(line for line in text.splitlines() if not line.startswith(">"))
