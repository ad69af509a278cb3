"""Secrets out of text, as far as their shape gives them away."""

from __future__ import annotations

import re

from segue.display import whole

MARK = "[redacted]"

# Each pattern starts with a literal, which is looked for first. Its group, if any, is kept.
_TOKENS = (
    r"sk-(?<![\w-]sk-)(?:ant-[\w-]{12,}|(?:proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,})",
    r"sk_(?<!\wsk_)(?:live|test)_[A-Za-z0-9]{12,}",
    r"rk_(?<!\wrk_)(?:live|test)_[A-Za-z0-9]{12,}",
    r"whsec_[A-Za-z0-9+/=]{20,}",
    r"gh(?<!\wgh)[pousr]_[A-Za-z0-9]{20,}",
    r"github_pat_\w{20,}",
    r"glpat-[\w-]{16,}",
    r"x(?:ox[abeprs]|app)-[\w-]{10,}",
    r"A(?<!\wA)(?:(?:KI|SI)A[A-Z0-9]{16}\b|Iza[\w-]{30,})",
    r"ya29\.[\w-]{20,}",
    r"GOCSPX-[\w-]{20,}",
    r"npm_[A-Za-z0-9]{30,}",
    r"pypi-AgE[\w-]{20,}",
    r"hf_(?<!\whf_)[A-Za-z0-9]{30,}",
    r"dop_v1_[a-f0-9]{40,}",
    r"SG\.[\w-]{16,}\.[\w-]{16,}",
    r"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.eyJ[\w-]{4,}+\.[\w-]*",
    r"(hooks\.slack\.com/services/)[\w/]{20,}",
    r"(://[^\s:/@'\"]{0,100}+:)(?![$<{%*])[^\s/'\"]{1,200}(?=@[\w\[])",
    r"(://)(?=[A-Za-z_-]*\d)[\w-]{24,200}+(?=@\w)",
    r"(earer(?<=[Bb]earer) +)(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16,}=*",
    r"(uthorization[\"']?: *[\"']?(?:Basic|[Tt]oken) +)[\w+/.-]{8,}=*",
    r"(curl\b[^\n]{0,200}? (?:-u|--user) *[\"']?[^\s:]{1,100}:)(?!\$)[^\s\"']+",
    r"(mysql\w{0,8} [^\n]{0,200}?(?<= )-p)(?![\s$])\S+",
    r"(sshpass -p *)(?!\$)\S+",
)
_STARTS = [(re.split(r"[^\w:/-]", pattern.lstrip("("))[0], pattern) for pattern in _TOKENS]
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----).){0,20000}+-----END [A-Z ]{0,50}-----|(?:(?:\s|\\n)++[\w+/=]{20,}+)*+)",
    re.DOTALL,
)

_NAMES = ("passw", "passphrase", "pwd", "_pass", "secret", "token", "key", "credential")
_NAME = re.compile(
    r"(?:pass(?:word|wd|phrase)|[_-]pwd|_pass|secret|(?P<weak>token|credentials?)"
    r"|(?:api|access|secret|private|auth|encryption|signing|account|master)[_-]?key(?:_base)?)$"
)
_ASSIGNMENT = re.compile(
    r"(?P<tail>[A-Za-z_]{0,8}+)(?P<sign>(?:\\?[\"'])?[ \t]*+(?::=|=>|[:=])(?![=:])[ \t]*+| is:? | )"
    r"(?:(?P<quote>\\?[\"'`])(?P<quoted>[^\n]{1,500}?)(?P=quote)|(?P<bare>[^\s\"'`;&]{1,4000}+))"
)
_PLACEHOLDER = re.compile(
    r"[$<{%(\[*.]|(?:true|false|none|null|nil|undefined|str|string|required|optional)\W*$", re.I
)
_CODE = re.compile(r"[A-Za-z_][\w.]*(?:[(\[{].*|\.[A-Za-z_]+[,)]*)$")
_WORD = re.compile(r"[A-Za-z_-]+[.,:?!)*]*$")


def clean(text: str) -> str:
    """`text` as it is stored."""
    return text and redact(whole(text).replace("\0", "␀"))


def redact(text: str) -> str:
    if "PRIVATE KEY" in text:
        text = _PRIVATE_KEY.sub("[redacted private key]", text)
    for start, pattern in _STARTS:
        if start in text:
            text = re.sub(pattern, _hide, text)
    return _assignments(text)


def _hide(match: re.Match[str]) -> str:
    return (match[1] if match.lastindex else "") + MARK


def _assignments(text: str) -> str:
    # Unlike `str.lower`, this keeps every character in its place.
    lower = text.encode("ascii", "replace").lower().decode()
    spans = []
    for name in _NAMES:
        at = -1
        while (at := lower.find(name, at + 1)) >= 0:
            match = _ASSIGNMENT.match(text, at + len(name))
            if match and _is_secret(match, text[max(at - 40, 0) : match.end("tail")]):
                spans.append(match.span("quoted" if match["quote"] else "bare"))
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], MARK]
            done = end
    return "".join(pieces) + text[done:]


def _is_secret(match: re.Match[str], before: str) -> bool:
    """Whether the value of a name that ends `before` is a secret, rather than code or prose."""
    value, sign = match["quoted"] or match["bare"], match["sign"]
    if not (name := _NAME.search(before.lower())) or _PLACEHOLDER.match(value):
        return False
    word = before.rsplit(None, 1)[-1]
    mixed = len(value) >= 6 and not value.isdecimal() and any(c.isdecimal() for c in value)
    if sign == " ":
        return word.startswith("--") and (mixed or not name["weak"]) and value[0] != "-"
    if sign.startswith(" is"):
        return mixed and not name["weak"]
    in_shell = sign == "=" and (name[0].upper() in before or word.startswith("--"))
    if name["weak"]:
        return len(value) >= 8 and (in_shell or mixed) and not _CODE.match(value)
    if match["quote"] or in_shell:
        return True
    # In `password=password` and `password: Password`, the value is a name.
    if _CODE.match(value) or _NAME.search(value.lower().rstrip(",)")):
        return False
    alone = match.string[match.end() : match.end() + 1] in "\r\n" and len(value) >= 6
    return sign == "=" or not _WORD.match(value) or (alone and ":" in sign and value[-1].isalpha())
