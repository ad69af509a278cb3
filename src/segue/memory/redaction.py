"""Secrets out of text, as far as their shape or their setting gives them away.

Patterns are kept as strings, so that one is compiled only when a text holds its literal. Each is
bounded or consumes what it has read, which keeps the time linear.
"""

import re
from collections.abc import Iterator

from segue.display import whole
from segue.memory import assignments
from segue.memory.assignments import Span, following, is_given, is_password, is_random

MARK = "[redacted]"
_KEY_MARK = "[redacted private key]"

_ISSUERS = {
    "model providers": "sk- hf_ gsk_ xai- pplx- r8_ nvapi- tvly- lsv2_ pcsk_",
    "forges": "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- glptt- ATATT ATBB",
    "registries": "npm_ pypi-Ag dckr_pat_ rubygems_",
    "clouds": "AKIA ASIA AIza ya29. GOCSPX- dop_v1_ doo_v1_ dapi sbp_ sb_secret_ nfp_ pscale_",
    "payments": "sk_live_ sk_test_ rk_live_ rk_test_ whsec_ shpat_ shpss_ sq0atp- sq0csp-",
    "messages": "xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp- SG. xkeysib-",
    "vaults": "hvs. hvb. dp.st. dp.pt. AGE-SECRET-KEY- tskey-",
    "tools": "lin_api_ ntn_ figd_ glsa_ glc_ sntrys_ sntryu_ PMAK- NRAK-",
}
_PREFIXES = " ".join(_ISSUERS.values()).split()
_TOKEN_BODY = r"(?a)((?:dev\.|prd\.)?[\w-]{12,}+(?:[.+/][\w-]{16,}+)*+)"

_WORD = r"""(?:\\?["'])?((?<=")[^"\n]++(?=")|(?<=')[^'\n]++|(?!-)[^\s"'`]+(?<![;,)\\]))"""
_QUERY = r"([\w%+/~.=-]{16,}+)"
# Where a generated value is a secret: literals in lower case, and a pattern for what follows one.
_GENERATED = {
    "a URL's token": (["://"], r"([\w-]{24,200}+)(?::[\w-]{0,16})?@\w"),
    "a signed URL": (["sig=", "signature=", "hmac=", "?code=", "&code="], _QUERY),
    "a webhook": (["/services/", "/webhooks/"], r"(?:(?<=com/services/)|\d{17})\w*+/([\w/-]{24,})"),
    "a Telegram bot": ([":aa"], r"(?<=\d{8}:AA)([\w-]{32,}+)"),
    "a JSON web key": (['"d":'], r' ?"([\w-]{43,}+)"'),
    "a bearer token": (["bearer "], r" *+([\w.~+/-]{16,}+=*+)"),
    "a session cookie": (["sid=", "sessionid=", "session="], _QUERY),
    "a session in a mapping": (['session":', "session':"], r""" ?["']([\w%+/.=]{20,}+)["']"""),
    "a cookie jar": (["true\t", "false\t"], r"\d++\t\S++\t(\S{12,}+)"),
    "a password's hash": (["$2a$", "$2b$", "$2y$", "$6$", "$apr1$"], r"([\w./$]{30,})"),
}
# Where any value is a secret: a clue, a second literal, and a pattern whose group is the value.
_PLACES = {
    "a URL's password": (
        "@",
        "://",
        r"""://[^\s:/'"\[]{0,100}+:(?!\d{1,5}(?:[?#,]|/(?![A-Za-z]{1,99}\d\w{0,99}@)))"""
        r"""([^\s'"@]{1,300}+(?:@[^\s'"@.:,?]{0,40}+(?=@)){0,9}+)(?<!/)@[\w\[$]""",
    ),
    "a Go DSN": ("@", "@tcp(", r":([^\s:]{1,99})@tcp\("),
    "a .pgpass": (":5432:", "", r""":5432:[\w*-]++:[\w*.-]++:([^\s"']++)"""),
    "a .netrc": (
        "pass",
        "password ",
        r"(?:machine (?!(?:the|an?|and|to|with) )\S{1,99}+|default(?=\s++login)"
        r"|login \S{1,99}+(?=\r?\n))"
        r"(?:\s++(?:login|account|port)\s++\S{1,99}+){0,3}"
        r"\s++password\s++(\S++)(?=\s++(?:login|machine|account)|[ \t\r]*+(?:\n|$))",
    ),
    "an authorization header": (
        "auth",
        "authorization",
        r"""uthorization[\\"'\]]{0,3} ?[:=,] *+[\\"']{0,2}(?:[A-Za-z-]{3,10} )?"""
        r"(?=[\w+/.:-]{0,99}(?:[\d=]|[A-Z][a-z]?[A-Z][a-z]))([\w+/.:-]{8,}+=*+)(?![(\[])",
    ),
    "SQL": ("identified ", "", rf"""(?i)identified (?:with \w++ )?by ++(?=['"]){_WORD}"""),
    "a login as a pair": ("auth", "(", rf"""uth=?\(\S{{1,99}}, ?(?=['"]){_WORD}"""),
    "a piped password": (
        "|",
        "echo ",
        rf"echo (?=[^|\n]{{1,200}}+\|.{{0,99}}?(?:sudo -S|password-stdin|chpasswd))(?:-n )?{_WORD}",
    ),
}

# To the end of one command or header, through quotes and continued lines.
_COMMAND = r"""\w{0,8}[ :"'](?:\\\r?\n|(?<= )"[^"]*+"|(?<= )'[^']*+'|[;&](?![&\s])|[^\n|;&])*+"""
_NO_PORT = r"(?!\d[\d.-]{0,20}:[\d:$]|\d{2,5}(?![^\s`]))"
# Each row has the option's first letters, the commands, and the option that takes a password.
_OPTIONS = {
    "curl": (
        "u -u -p",
        ["curl"],
        r"""\s(?:-[a-zA-Z]{0,4}[uU]|--(?:proxy-)?user)[ =]?+["']?[^\s:]{0,99}+:"""
        r"""([^"'\n]{1,99}+(?=["'](?!\S))(?<![ =])|[^\s"'`]++)""",
    ),
    "MySQL": ("p", ["mysql", "mariadb"], rf"\s-p(?!rint|ath|rune|erm){_NO_PORT}{_WORD}"),
    "a login": ("p", [" login", "mongo", "sshpass"], rf"\s-p ?+{_NO_PORT}{_WORD}"),
    "SQL Server and zip": ("p", ["sqlcmd", "zip"], rf"\s-P +{_WORD}"),
    "Redis": ("a", ["redis-cli"], rf"\s-a +{_WORD}"),
    "Samba": ("u", ["smbclient"], r"""\s-U ?["']?[^\s%]{1,99}+%([^\s"']++)"""),
    "LDAP": ("w", ["ldap"], rf"\s-w +{_WORD}"),
    "htpasswd": ("b c n", ["htpasswd"], rf"(?<=wd) -\w?\w?b\w?\w? (?:\S++ ){{1,2}}{_WORD}"),
    "OpenSSL": ("p", ["openssl"], rf"\spass:{_WORD}"),
    "gh": ("b -b", ["gh secret"], rf"\s(?:-b|--body)[ =]{_WORD}"),
}
_COOKIES = r"""[\\"':= ]{0,6}+((?:[\w.-]{1,99}+=[^\s;"']*+;? ?)++)"""
_COOKIE = r"(?i)(?<![\w.-])(?!domain|path|expires)([\w.-]++)=([^\s;]{6,}+)"

# What comes between a key's lines in a listing, a diff, a search's output or a string literal.
_GAP = (
    r"(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,80}+|\\{1,4}[nr]|\d{1,6}+(?=[\s→:|-])"
    r"""|(?<=\n)(?:[\w./-]{1,80}+:|[\w./]{1,80}+-\d++-)|-(?!--)|[\s"',+>#|→:=\\]){0,80}+"""
)
_ARMOUR = r" [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_LINE, _STUB = "[A-Za-z0-9+/]{20,}+", "[A-Za-z0-9+/]{1,19}+"
_BLOCK = (
    rf"(?P<begin>-----BEGIN{_ARMOUR}{_GAP}|Private-Lines: \d++\s++)?(?<!\\)"
    rf"(?P<body>{_LINE}(?:{_GAP}{_LINE})*+(?:{_GAP}{_STUB}(?==))?=*+)"
    rf"(?P<end>(?:{_GAP}{_STUB}){{0,2}}{_GAP}-----END{_ARMOUR})?"
)
# How PKCS 1 and 8, EC, Ed25519 and OpenSSH keys start; and "PRIVATE KEY" in base64, at each offset.
_KEY_BODY = (
    r"^(?:MII...IBA[AD]|MIG.AgEA|MHcCAQEE|MC4CAQAw|b3BlbnNzaC1rZXktdjE)"
    r"|UFJJVkFURSBLRV|BSSVZBVEUgS0VZ|QUklWQVRFIEtFW"
)
_MIXED = rb"[0-9A-Z](?:(?<=\d)[A-Za-z]|(?<=[a-z].)[a-z]?[A-Z]|(?<=A)[KS]IA)"
_PLAIN_BYTES = b"abcdefghijklmnopqrstuvwxyz_-"
_IS_TOKEN_BYTE = bytes(chr(code).isalnum() or chr(code) in "_-+=%" for code in range(256))
_IS_BASE64_BYTE = bytes(chr(code).isalnum() or chr(code) in "+/" for code in range(256))
_LONG = b"\1" * 20
_CLUES = (*assignments.STEMS, "@", "-", ":5432:", "identified ", "|", "cookie")


def clean(text: str) -> str:
    """`text` as it is stored."""
    return text and redact(whole(text).replace("\0", "␀"))


def redact(text: str) -> str:
    if len(text) < 8:
        return text
    # A mark changes what its neighbours follow, so look again until nothing more is found.
    for _ in range(8):
        text, before = _hide_all(text), text
        if text == before:
            break
    return text


def _hide_all(text: str) -> str:
    # Unlike `str.lower`, this keeps every character in its place.
    narrow = text.encode("ascii", "replace")
    lower = narrow.lower().decode()
    # Each search reads the whole text, so these few decide which others are needed.
    clues = [clue for clue in _CLUES if clue in lower]
    if not text.isascii():
        clues += [word for word in assignments.FOREIGN if word[0] in text]
    spans: list[Span] = []
    keys: list[Span] = []
    if clues:
        spans += [*_placed(text, lower, clues), *assignments.spans(text, lower, clues)]
    if words := _mixed_words(narrow):
        spans += [*_tokens(text, words), *_generated(text, lower, words)]
    if (words and _has_base64(narrow, words)) or ("key" in clues and "PRIVATE KEY" in text):
        keys += _private_keys(text)
    if not spans and not keys:
        return text
    marks = dict.fromkeys(spans, MARK) | dict.fromkeys(keys, _KEY_MARK)
    pieces, done = [], 0
    for (begin, end), mark in sorted(marks.items()):
        if begin >= done:
            pieces += [text[done:begin], mark]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _mixed_words(narrow: bytes) -> list[Span]:
    """The long words that may be generated. Most texts have none."""
    mask, end, words = narrow.translate(_IS_TOKEN_BYTE) + b"\0", 0, []
    while (begin := mask.find(_LONG, end)) >= 0:
        end = mask.find(0, begin)
        word = narrow[begin:end]
        if len(word.translate(None, _PLAIN_BYTES)) > 3 and re.search(_MIXED, word):
            words.append((begin, end))
    return words


def _tokens(text: str, words: list[Span]) -> Iterator[Span]:
    near = " ".join({text[max(begin - 10, 0) : min(end, begin + 60)] for begin, end in words})
    if "eyJ" in near:
        for match in re.finditer(r"(?<![\w-]{3})eyJ[\w-]{8,999}+\.eyJ[\w-]{4,}+\.[\w-]*+", text):
            yield match.span()
    for prefix in [prefix for prefix in _PREFIXES if prefix in near]:
        for match in following(prefix, _TOKEN_BODY, text, text):
            begin, body = match.start() - len(prefix), match[1]
            before = text[max(begin - 3, 0) : begin]
            # A word also starts after an escape, as in `\nghp_` and `%3Dghp_`.
            if not re.search(r"(?a)(?<!\\)(?<!%\w)\w\Z", before):
                if is_random(body) or re.fullmatch("A[KS]IA[A-Z0-9]{16}", prefix + body):
                    yield begin, match.end()


def _has_base64(narrow: bytes, words: list[Span]) -> bool:
    near = (narrow[max(b - 24, 0) : e + 24] for b, e in words if not narrow[b:e].islower())
    return b"\1" * 44 in b" ".join(near).translate(_IS_BASE64_BYTE)


def _private_keys(text: str) -> Iterator[Span]:
    for block in re.finditer(_BLOCK, text):
        body, begin = block["body"], block.start()
        if body.islower():
            continue  # A path, or a hash.
        if block["begin"] or block["end"] or re.search(_KEY_BODY, body):
            yield block.span()
        elif "-----" not in text[max(begin - 30, 0) : begin] + text[block.end() : block.end() + 30]:
            # The middle of a key has no label, but its lines have the width of PEM or OpenSSH.
            lines = [line for line in re.findall(_LINE, body) if len(line) in (64, 70)]
            if len(lines) > 1 and not (body.startswith("MII") or body.isupper()):
                yield block.span()


def _generated(text: str, lower: str, words: list[Span]) -> Iterator[Span]:
    near = " ".join({lower[max(begin - 48, 0) : min(end, begin + 60)] for begin, end in words})
    for literals, pattern in _GENERATED.values():
        for literal in literals:
            if literal in near:
                found = following(literal, pattern, text, lower)
                yield from (match.span(1) for match in found if is_random(match[1]))


def _cookies(text: str, lower: str, literal: str) -> Iterator[Span]:
    for header in following(literal, _COOKIES, text, lower):
        for cookie in re.compile(_COOKIE).finditer(text, *header.span(1)):
            is_login = re.search("(?i)sess|sid|auth|token", cookie[1])
            if is_random(cookie[2]) or (is_login and is_password(cookie[2])):
                yield cookie.span(2)


def _placed(text: str, lower: str, clues: list[str]) -> Iterator[Span]:
    for clue, literal, pattern in _PLACES.values():
        if clue in clues and literal in lower:
            yield from (match.span(1) for match in re.finditer(pattern, text) if is_given(match[1]))
    if "cookie" in clues:
        yield from _cookies(text, lower, "cookie")
    if "-" in clues:
        yield from _options(text, lower)


def _options(text: str, lower: str) -> Iterator[Span]:
    flags = set(re.findall(r"-(?<=\s-)(?:[a-z]{0,4}(?=u[ '\"]))?(-?[a-z])", lower))
    if "b" in flags:
        yield from _cookies(text, lower, " -b ")
    for letters, names, option in _OPTIONS.values() if flags else ():
        for name in names if flags.intersection(letters.split()) else ():
            for command in following(name, _COMMAND, text, lower):
                # Only the first: a later `-p`, as in `sshpass -p … ssh -p`, is another program's.
                match = re.compile(option).search(text, *command.span())
                if match and is_given(match[1]):
                    yield match.span(1)
