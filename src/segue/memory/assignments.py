"""Finding the values that are given to names such as `password`, in code, config and prose."""

import re
from collections.abc import Iterator
from functools import lru_cache

Span = tuple[int, int]

STEMS = ("pass", "pw", "secret", "token", "key", "credential", "auth", "psk")
FOREIGN = ("パスワード", "密码", "비밀번호", "пароль", "Пароль")
_IN_NAMES = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
# The rest of the name, and what joins it to its value.
_JOINT = (
    r"(?!or|entic|ed|ing|board|iz|word(?<=keyword))"
    r"""(?P<tail>[\w.-]{0,40}+)(?:(?P<attribute>["']?,?\s{1,40}+"?(?:value|Value)"?(?:=|: ))"""
    r"""|(?:\\?["'`])?\]?(?:\*\*)?(?:: ?&?(?:str|string|String) (?==))?[ \t]{0,40}+"""
    r"""(?P<sign>:=|=>|:-|[:=：](?![=:])|>|[(,](?= ?["'])|(?:\|\||\?\?)(?= ["'])|\|(?= )"""
    r"""|(?<= )(?:(?:for|of|on) (?:\S{1,40} ){1,3})?(?:is(?: now)?:?|was|to|:)(?=\s)|(?<=[ \t])))"""
    r"(?:\*\*(?= ))?[ \t]{0,40}+"
    r"(?P<below>(?:[|>][+-]?|[\\(])?\r?\n\s{0,40}+(?:```\w{0,9}\n)?)?"
)
_VALUE = (
    r"""(?:[bru@]|\$(?='))?(?P<quote>\"{3}|\\?["'`]|“)(?![\s,;]|\)\W|\+\w+\+)"""
    r"""(?P<quoted>(?:(?!(?P=quote)|[“”])(?:\\.|.))++)(?:(?P=quote)|”)"""
    r"""|(?:["'](?=\w))?(?P<bare>{})"""
)
# A `;` or `&` is part of a password, unless a command or another setting follows it.
_BARE = r"""(?:[^\s"'`;&\\]|\\(?![nr"\s])|[;&](?![\s&"']|\Z|[A-Za-z_ ]{3,30}=)|(?<=\w)'(?=\w))"""
_VALUE = _VALUE.replace("{}", _BARE + "{1,200}+")

# A name's most telling word decides. After a weak one, the value must look generated.
_TELLING = (
    r"(?:.*?(?P<strong>pass_?(?:word|wd|phrase)|passwort|secret(?:_?key)?|_psk"
    r"|(?:api|access|private|auth|encryption|signing|account|master|licen[sc]e)_?key"
    r"|(?:api|access|auth|refresh|bot|bearer)_?token"
    r"|(?:db|user|admin|root|smtp|mail|ftp|sql|redis|ssh|store|key|require)_?(?:pass|pwd?))"
    r"|.*(?P<short>_(?:pass|pwd?))"
    r"|.*(?P<weak>token|credentials?|_auth|_key))\d*_(?P<tail>.*)"
)
# Words that make a name one for something about a secret, or for another kind of key or token.
_ABOUT = (
    r"_(?:file|path|dir|ur[il]|name|ids?|arn|ref|type|len|length|min|max|size|count|limit|policy"
    r"|label|field|input|text|title|hint|prompt|error|message|placeholder|regex|pattern|header"
    r"|prefix|address|timeout|ttl|expir\w+|hasher|algorithm|version|rate|usage|at|env|var"
    r"|region|backend|provider|manager|store|storage|mode|method|strength|encod\w+|enabled"
    r"|required|format|scheme|source|location|reset|validat\w+|endpoint|hashing|strategy)s?_"
)
_OTHER_KIND = (
    r"_(?:(?:public|pub|publishable|cache|idempotency|primary|foreign|sort|partition|object|s3"
    r"|row|routing|host|gpg|storage)_key|(?:[be]os|pad|unk|mask|sep|cls|stop|page|next)_token"
    r"|(?:render|first|second|third|final|one|single|multi|forward|backward|tests?|low|high)_pass)_"
)
_PLACEHOLDER = (
    r"(?i)\$(?:[{(]|[a-z_]+\d?\b(?![$!#@])|\d\b)|<|\{[{%]|[#%]?\{[\w.\[\]'\"]*(?:\}|$)|!secret"
    r"|%(?:\(|[sdqvr]\b|\w+%)|\[.*\]\W*$|.*(?:\[redacted|\.\.\.|…|xxxx|\*\*\*)|\W*$|x+$"
    r"|(?:[a-z]+[_-]){0,2}(?:your|example|insert|replace)[_-]|-----"
    r"|(?:true|false|none|null|nil|undefined|str|string|pass|pwd?|passw(?:or)?d|token)\W*$"
)
_CODE = (
    r"[(\[*&]{1,2}[A-Za-z_'\"]+(?:\W|$)|[A-Za-z_][\w.:?]*(?:[(\[<](?:[A-Za-z_.]+|\d{0,3})(?!\)?\w)"
    r"|(?:\.|::|->)(?:\w+_)?[A-Za-z_]+!?[,)]*$|\.\w*(?:pass|secret|token|key)\w*\W*$)"
)
_VARIABLE = r"[A-Za-z]+(?:_[A-Za-z]+\d{0,2})+|[a-z]+(?:[A-Z][a-z]+)+\d?"
_PLACE = r"[~.]{0,2}/[a-z.][a-z_.-]+(?:/|$)|\w+://|arn:|[A-Z]:\\|[\w./-]+\.[a-z]{2,7}(?::\d+)*$"
_TERM = (
    r"(?i)(?:argon2\w*|(?:base|sha|aes|utf|md|pbkdf|oauth|hs|rs|u?int)-?\d+[a-z-]{0,12}"
    r"|[~^<>=v]{0,2}\d+(?:[.,/:+-]\d+)*[+%]?-?"
    r"(?:[a-z]{1,2}|bits?|bytes?|char\w*|digits?|min|days?)?)$"
)
# Words of a label or a message, which may be quoted; and words that are prose unless quoted.
_LABEL = (
    r"(?i)\b(?:must|should|your|enter|please|required|optional|invalid|incorrect|wrong|missing"
    r"|empty|characters|least|match|password|secret|key|token|passe|passwort|contraseña"
    r"|refresh|fake|dummy|mock)\b"
)
_PROSE = (
    r"(?i)\b(?:the|an?|is|not?|for|to|of|and|or|in|if|with|\w*changed|hidden|expired|sensitive"
    r"|m..imum|boolean|number|object|unknown|inherit|instead|\w+Error"
    r"|(?:flag|option|argument|parameter|switch)e?s?)\b"
)


def following(literal: str, pattern: str, text: str, lower: str) -> Iterator[re.Match[str]]:
    """The matches of `pattern` in `text` that come straight after `literal` in `lower`."""
    done = 0
    while (at := lower.find(literal, done)) >= 0:
        done = at + len(literal)
        if match := re.compile(pattern).match(text, done):
            yield match
            done = match.end()


def is_given(value: str) -> bool:
    """Whether this is a value at all, and not a stand-in for one."""
    return not re.match(_PLACEHOLDER, value[:200])


def is_password(value: str) -> bool:
    """Whether this is unlike a word, a figure, a name in code or a place."""
    value = value[:200].rstrip(".,:?)*")
    if len(value) < 6 or " " in value or not is_given(value) or re.match(_TERM, value):
        return False
    is_mixed = re.search("[A-Za-z]", value) and re.search(r"\d|[!@#$%^&*;].", value)
    return is_random(value) or bool(is_mixed and value.isascii() and not re.match(_PLACE, value))


def is_random(value: str) -> bool:
    """Whether most of this was generated: it is in pieces that do not read as words."""
    value, noise = value[:200], 0
    for piece in re.findall("[A-Za-z0-9]{4,}", value):
        words = re.findall(r"(?:[A-Z]?[a-z]{3,}|(?<![a-z])[A-Z]{4,}(?![a-z]))", piece)
        spoken = [
            word for word in words if not re.search("(?i)[^aeiouy]{4}|q[^u]|^[^aeiouy]+$", word)
        ]
        is_hex = len(piece) >= 8 and not piece.strip("0123456789abcdefABCDEF")
        changes = len(re.findall(r"\d[A-Za-z]|[a-z][A-Z](?![a-z]{2})", piece))
        is_unspoken = len("".join(spoken)) < 0.6 * len(piece)
        if piece.isdecimal():
            noise += len(piece) * (len(piece) > 8)
        elif is_hex or changes > 2 or (is_unspoken and (changes or len(piece) >= 16)):
            noise += len(piece)
    return noise >= max(8, 0.4 * len(value)) and not value.isdecimal() and is_given(value)


def spans(text: str, lower: str, clues: list[str]) -> Iterator[Span]:
    """Where the secret values are. Some may overlap."""
    for stem in [clue for clue in clues if clue in STEMS or clue in FOREIGN]:
        haystack = lower if stem.isascii() else text
        pattern, done = re.compile(_JOINT), 0
        while (at := haystack.find(stem, done)) >= 0:
            done = at + len(stem)
            if (joint := pattern.match(text, done)) and (span := _value(joint, at)):
                yield span
                done = span[1]


def _value(joint: re.Match[str], stem: int) -> Span | None:
    text = joint.string
    before = text[max(stem - 40, 0) : stem]
    sign = ":" if joint["attribute"] else joint["sign"]
    word = text[joint.end() : joint.end() + 30].partition(" ")[0]
    if not sign and "-" not in before and word.isalpha():
        return None  # Prose, which is the common case.
    name = before[len(before.rstrip(_IN_NAMES)) :] + text[stem : joint.end("tail")]
    kind = _kind(name) if text[stem].isascii() else "strong"
    value = kind and re.compile(_VALUE).match(text, joint.end())
    if not value or text.startswith("/passwd", stem - 1):
        return None
    if value["quote"]:
        is_secret = _is_secret(kind, name, sign, value["quoted"], "quoted")
        return value.span("quoted") if is_secret else None
    bare, place = _unquoted(joint, value["bare"], before, name)
    is_code = re.match(_CODE, value["bare"]) and not is_random(bare.partition("(")[0])
    if not place or is_code or not _is_secret(kind, name, sign, bare, place):
        return None
    # Only its start has been read of a value that is very long, or folded over several lines.
    more = _BARE + "*+" if len(value["bare"]) == 200 else r"(?:\n +[\w+/-]{16,}+=*+(?!.))*+"
    rest = re.compile(more).match(text, value.start("bare") + len(bare))
    return value.start("bare"), rest.end() if rest else value.end()


def _unquoted(joint: re.Match[str], bare: str, before: str, name: str) -> tuple[str, str]:
    """The value without its punctuation, and its place. It has no place if it is no value."""
    text, begin, sign = joint.string, joint.end(), joint["sign"]
    if bare.endswith("..."):
        return bare, ""
    line = text[begin : begin + 300].partition("\n")[0].partition(" #")[0].rstrip()
    if sign == ">":
        bare = bare.partition("</")[0]
        line = bare if "</" in text[begin : begin + 300] else ""
    elif "phrase" in name.lower() and re.fullmatch(r"[a-z]+(?: [a-z]+){2,}", line):
        bare = line
    elif bare != line or bare.endswith(","):
        bare = bare.rstrip(",.)}")
    place = "alone" if bare == line else "among"
    if (joint["below"] or sign == "") and re.match(r"[\w.-]+(?::$|=[^=])", bare):
        return bare, ""  # That is the next setting.
    if sign == "" and place == "among" and joint[0].endswith("  "):
        return bare, ""  # A column of help.
    if joint["below"]:
        if place == "among" or sign == "":
            return bare, ""
        # A plain word below is a value only in YAML, or on a continued line.
        is_yaml = joint["below"][-1] == " " and not re.search(r"\w +\S*\Z", before + name)
        place = "alone" if is_yaml or joint["below"][0] in "|>\\" else "among"
    elif before.endswith(("&", ";", "?")) and sign == "=":
        # In a URL or a connection string it cannot be a variable, and any name may come next.
        place, bare = "quoted", re.split(r"[;&]\w+=", bare)[0]
    if name.lower() == "pass" and re.search(r"\w $", before) and bare.islower():
        if not re.search(r"(?i)user|login|admin|root|@", before):
            return bare, ""  # As in "optimizer pass: mem2reg".
    return bare, place


@lru_cache(1024)
def _kind(name: str) -> str:
    """How sure the name is of a secret: strong, short (as `pass`), token, weak, or not."""
    words = re.sub(r"[.-]|(?<=[a-z0-9])(?=[A-Z])", "_", f"_{name}_").lower()
    telling = re.match(_TELLING, words)
    if not telling or re.search(r"\.(?:[a-z]{0,2}|[jt]sx|java|txt|json|ya?ml)$", name):
        return ""
    if re.search(_OTHER_KIND, words):
        return ""
    tail = "_" + telling["tail"]
    if re.search(_ABOUT, tail):
        return ""
    if telling["weak"]:
        return "token" if telling["weak"] == "token" and tail == "_" else "weak"
    if re.search(r"_(?:is|has|show|use|forgot|reset|enter|invalid)_", words):
        return "weak"
    if re.fullmatch(r"(?:_(?:key|base|prod\w*|dev|staging|test|local|admin|root|\d+))*_", tail):
        return "strong" if telling["strong"] else "short"
    return "short" if telling["strong"] else "token"


def _is_secret(kind: str, name: str, sign: str, value: str, place: str) -> bool:
    """`place` says whether the value is quoted, alone on the rest of its line, or among words."""
    is_setting = name.isupper() or name.startswith("-")
    if not is_given(value) or (re.match(_PLACE, value[:200]) and not is_random(value.lower()[:12])):
        return False
    if kind != "strong" and re.fullmatch(r"[a-z]+(?:[_.-](?:[a-z]+|\d+)){2,}", value):
        return False
    if kind == "token" and is_setting and sign == "=" and len(value) >= 8:
        return is_password(value) or name in ("TOKEN", "--token")
    if name.lower() in ("key", "auth"):  # Caches and tables have keys too, made of parts.
        if len(value) < 20 or ":" in value or value[:64].count("-") > 3:
            return False
    if kind in ("weak", "token"):
        return len(value) >= 12 and " " not in value and is_random(value)
    if re.fullmatch(r"(?i)pass|pwd", name) and sign != "=" and re.search(r"(?i)[_/]|test", value):
        return is_random(value) and "test" not in value.lower()  # A verdict, or a folder.
    is_name = re.fullmatch(_VARIABLE, value)
    if sign == "," and name.islower() and re.fullmatch(r"[a-z_-]+\d?", value):
        return False  # A list of names.
    if is_password(value) and not (is_name and sign in ("", ",", "(")):
        return not is_name or place == "quoted" or is_setting or is_random(value)
    return _is_plain_secret(kind, name, sign, value, place)


def _is_plain_secret(kind: str, name: str, sign: str, value: str, place: str) -> bool:
    """Whether words or digits are a secret, which takes a telling name and a plain assignment."""
    is_setting = name.isupper() or name.startswith("-")
    is_flag = name.startswith("-") and not value.startswith("-")
    if sign not in ("=", ":", "：", ":=", "=>", ":-", ">"):
        if not (sign == "" and (is_flag or (name.isupper() and place == "quoted"))):
            return False
    if re.match(_TERM, value) and not (value.isdecimal() and len(value) >= 4 and kind == "strong"):
        return False
    if kind == "short" and (not is_setting or (name == "PASS" and sign == ":")):
        return False
    if is_setting and sign == "=" and " " not in value:
        return kind == "strong" or len(value) >= 8 or name.endswith(("PASS", "PWD"))
    if re.search(_LABEL, value[:200]) or not (value.isascii() or re.search(r"\d\d", value)):
        return False
    if place == "quoted" or re.search(_PROSE, value):
        return place == "quoted"
    is_reference = re.fullmatch(_VARIABLE, value) or re.search(r"(?i)pass|secret|[^\w -]", value)
    is_code = name.startswith(("self.", "this."))
    return is_flag or (place == "alone" and len(value) >= 5 and not (is_reference or is_code))
