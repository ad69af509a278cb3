"""Finding the values that are given to names such as `password`, in code, config and prose."""

import re

_STEMS = ("pass", "pwd", "secret", "token", "key", "credential")
_AFTER_STEM = re.compile(
    r"(?P<tail>[A-Za-z0-9_]{0,24}+)"
    r"(?P<sign>(?:\\?[\"'])?\]?(?:\*\*)?(?:: ?(?:str|string|String) (?==))?"
    r"[ \t]{0,40}+(?::=|=>|[:=：])(?![=:])(?:\*\*(?= ))?[ \t]{0,40}+| is:? | |>)"
)
_VALUE = re.compile(
    r"(?P<quote>\\?[\"'`])(?P<quoted>[^\n]{1,500}?)(?P=quote)|(?P<bare>[^\s\"'`;&]{1,200}+)"
)
_REST = re.compile(r"[^\s\"'`;&]*+")

# A `weak` name has other meanings, so its value must look like a secret too.
_NAME = re.compile(
    r"(?:pass(?:word|wd|phrase)|secret"
    r"|(?:api|access|secret|private|auth|encryption|signing|account|master)[_ -]?key"
    r"|(?P<short>(?<![a-z])(?:pass|pwd))|(?P<weak>token|credentials?|(?<!public)_key))"
    r"(?:_?\d{1,2}|_(?:base|prod|production|dev|staging|test|local|ci|old|new|value))?$"
)
_PLACEHOLDER = re.compile(
    r"\$[\w{(]|[<{]|%(?:\(|[sd]\W*$|\w+%)|\[.*\]|[(\[]\W*$|[*.x•]+\W*$"
    r"|(?:true|false|none|null|nil|undefined|str|string|required|optional)\W*$",
    re.IGNORECASE,
)
_CODE = re.compile(r"[(\[*.]|[A-Za-z_][\w.]*(?:[(\[{].*|\.[A-Za-z_]+[,)]*)$")
_WORD = re.compile(r"[A-Za-z_-]+[.,:?!)*]*$")
_PROSE = re.compile(
    r"(?:an?|and|or|is|to|in|if|for|the|with|flag|option|argument|switch|instead|\w+Error"
    r"|\w+Exception|argon2\w*|(?:base|sha|aes|utf|md|pbkdf)-?\d+[a-z-]{0,9})\W*$"
)


def spans(text: str) -> list[tuple[int, int]]:
    """Where the secret values are. Some may overlap."""
    # Unlike `str.lower`, this keeps every character in its place.
    lower = text.encode("ascii", "replace").lower().decode()
    found = []
    for stem in _STEMS:
        at = lower.find(stem)
        while at >= 0:
            done = at + len(stem)
            if (after := _AFTER_STEM.match(text, done)) and (span := _value(after, lower, at)):
                found.append(span)
                done = span[1]
            at = lower.find(stem, done)
    return found


def _value(after: re.Match[str], lower: str, stem: int) -> tuple[int, int] | None:
    text, end = after.string, after.end("tail")
    name = _NAME.search(lower, max(stem - 11, 0), end)
    value = name and _VALUE.match(text, after.end())
    if not (name and value):
        return None
    if after["sign"] == ">":
        content, closed, _ = text[after.end() : after.end() + 200].partition("</")
        is_element = closed and "<" not in content and not (name["weak"] or content[:1] in "${")
        return (after.end(), after.end() + len(content)) if is_element else None
    word = text[max(stem - 40, 0) : end].rsplit(None, 1)[-1]
    if not _is_secret(name, word, after["sign"], value):
        return None
    rest = None if value["quote"] else _REST.match(text, value.end())
    return (value.start(), rest.end()) if rest else value.span("quoted")


def _is_secret(name: re.Match[str], word: str, sign: str, match: re.Match[str]) -> bool:
    """Whether the value is a secret, rather than code or prose. `word` ends with the name."""
    value, is_quoted = match["quoted"] or match["bare"], bool(match["quote"])
    if _PLACEHOLDER.match(value) or _PROSE.match(value) or word.endswith("/passwd"):
        return False
    is_code = not is_quoted and _CODE.match(value)
    mixed = len(value) >= 6 and not value.isdecimal() and any(c.isdecimal() for c in value)
    is_flag, is_variable = word.startswith("--"), word[-3:].isupper()
    if name["weak"] or sign.startswith(" is"):
        plain = name["weak"] != "_key" and sign == "=" and (is_flag or is_variable)
        least = 6 if not name["weak"] else 8 if plain else 16 if "_key" in name[0] else 12
        return len(value) >= least and (mixed or plain) and not is_code
    is_verdict = word == "PASS" and sign.startswith(":")
    if name["short"] and (is_verdict or value[0] in "/~" or not (mixed or is_variable)):
        return False
    if sign == " ":
        is_named = is_flag or (is_variable and is_quoted) or (mixed and "_" in word)
        return is_named and value[0] != "-" and not is_code
    if is_quoted or (sign == "=" and (is_flag or is_variable)):
        return True
    # In `password=password` and `password: Password`, the value is a name.
    if is_code or (not mixed and _NAME.search(value[-30:].lower().rstrip(",)"))):
        return False
    alone = match.string[match.end() : match.end() + 1] in "\r\n" and len(value) >= 6
    return sign == "=" or not _WORD.match(value) or (alone and ":" in sign and value[-1].isalpha())
