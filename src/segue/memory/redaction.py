"""Secrets out of text, as far as their shape gives them away."""

import re

from segue.display import whole
from segue.memory import assignments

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
    r"gsk_(?<!\wgsk_)[A-Za-z0-9]{30,}",
    r"xai-[A-Za-z0-9]{30,}",
    r"dop_v1_[a-f0-9]{40,}",
    r"SG\.[\w-]{16,}\.[\w-]{16,}",
    r"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.eyJ[\w-]{4,}+\.[\w-]*",
    r"(hooks\.slack\.com/services/)[\w/]{20,}",
    r"(://[^\s:/'\"]{0,100}+:)(?![$<{*]|%[s(])[^\s/'\"]{1,200}(?=@[\w\[])",
    r"(://)(?=[A-Za-z_-]*\d)[\w-]{24,200}+(?=@\w)",
    r"(earer(?<=[Bb]earer) +)(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16,}=*",
    r"(uthorization[\"']?: *[\"']?(?:Basic|[Tt]oken) +)[\w+/.-]{8,}=*",
    r"(curl\b[^\n]{0,200}? (?:-u|--user) *[\"']?[^\s:]{1,100}:)(?!\$)[^\s\"']+",
    r"(mysql\w{0,8} [^\n]{0,200}?(?<= )-p)(?![\s$])\S+",
    r"(docker login [^\n]{0,200}?(?<= )-p +)(?!\$)\S+",
    r"(redis-cli [^\n]{0,200}?(?<= )-a +)(?!\$)\S+",
    r"(IDENTIFIED BY +')[^'\n]{1,200}",
    r"(sshpass -p *)(?!\$)\S+",
)
_STARTS = [(re.split(r"[^\w:/-]", pattern.lstrip("("))[0], pattern) for pattern in _TOKENS]
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----).){0,20000}+-----END [A-Z ]{0,50}-----|(?:(?:\s|\\n)++[\w+/=]{20,}+)*+)",
    re.DOTALL,
)


def clean(text: str) -> str:
    """`text` as it is stored."""
    return text and redact(whole(text).replace("\0", "␀"))


def redact(text: str) -> str:
    if "PRIVATE KEY" in text:
        text = _PRIVATE_KEY.sub("[redacted private key]", text)
    for start, pattern in _STARTS:
        if start in text:
            text = re.sub(pattern, _hide, text)
    pieces, done = [], 0
    for begin, end in sorted(assignments.spans(text)):
        if begin >= done:
            pieces += [text[done:begin], MARK]
            done = end
    return "".join(pieces) + text[done:]


def _hide(match: re.Match[str]) -> str:
    return (match[1] if match.lastindex else "") + MARK
