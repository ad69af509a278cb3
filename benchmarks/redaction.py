"""Scores redaction both ways, and times it on hostile input.

    python benchmarks/redaction.py [FOLDER [--show]]

With a folder of transcripts, it also counts what redaction changes in them. `--show` prints each
change, secrets included.
"""

import sys
import time
from collections import Counter
from pathlib import Path

from common import MB, verdict
from memory import redaction_set as labelled
from retention import NOT_TYPED, said

from segue.hosts.lines import raw_rows
from segue.memory.redaction import redact

SMALL, LARGE = 20_000, 160_000
HOSTILE = [
    *("a", " ", "\\", "password=", 'password="', "password=\\\"'", "password:\n", "password "),
    *("key", "token=a;", "<password>", "secret=${", "://a:", "://a:b@", "eyJ", "eyJaaaaaaaaa."),
    *("sk-", "ghp_", "curl ", "curl \\\n", 'curl "', "curl -u ", "mysql -p", "echo ", "sig="),
    *("machine a login ", "Cookie: a=", "cookie", "/webhooks/", "auth(", "A" * 64 + "\n"),
    *("-----BEGIN PRIVATE" + " KEY-----", "PRIVATE KEY " + "A" * 19 + " ", "password=Xk29!mzpq "),
    *("pass ", "login(", "kind: secret\n", "secrets:\n", 'password: """', "passwords:\n- Xk9!mz\n"),
    *("key " + "Ab3" * 7 + " ", "NAME=" + "Ab3" * 9 + "/", " -u -p "),
]


def seconds(texts):
    start = time.process_time()
    for text in texts:
        redact(text)
    return time.process_time() - start


def score(name, secrets, near_misses):
    removed = sum(labelled.is_removed(case, redact) for case in secrets)
    damaged = sum(redact(case) != case for case in near_misses)
    print(f"{name}: {removed} of {len(secrets)} secrets removed, ", end="")
    print(f"{damaged} of {len(near_misses)} near misses damaged")
    return removed >= 0.95 * len(secrets) and damaged <= 0.05 * len(near_misses)


def hostile():
    """Prints the slowest inputs, and says whether all grew in step with their size."""
    rows = []
    for unit in HOSTILE:
        texts = [unit * (size // len(unit)) for size in (SMALL, LARGE)]
        small, large = (min(seconds([text]) for _ in range(2)) for text in texts)
        rows.append((large, small, unit))
    print(f"The slowest of {len(rows)} repeated inputs, at {SMALL:,} and {LARGE:,} characters:")
    for large, small, unit in sorted(rows, reverse=True)[:5]:
        print(f"  {unit[:24]!r:28}{small * 1000:7.0f} ms{large * 1000:7.0f} ms")
    return all(large < 2.5 * LARGE / SMALL * max(small, 0.001) for large, small, _ in rows)


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from strings(item)
    elif isinstance(value, dict) and value.get("type") not in ("image", "thinking"):
        yield from strings([value.get(key) for key in value.keys() - {"id", "tool_use_id"}])


def transcripts(folder, show):
    users, others = set(), set()
    for path in sorted(Path(folder).rglob("*.jsonl")):
        for row, _, _ in raw_rows(str(path)):
            content = (row.get("message") or {}).get("content")
            if not row.get("isSidechain"):
                users.update(text for text in said(row, content) if not NOT_TYPED.match(text))
            others.update(strings(content))
    for name, texts in (("The user's words", users - {""}), ("Everything else", others - users)):
        changed = {text: after for text in texts if (after := redact(text)) != text}
        lines = Counter()
        for text, after in changed.items():
            kept = set(after.split("\n"))
            lines.update(line for line in text.split("\n") if line not in kept)
        size = sum(map(len, texts)) / MB
        print(f"{name}: {len(changed)} of {len(texts)} distinct texts changed, ", end="")
        print(
            f"in {len(lines)} distinct lines; {size:.1f} MB at {seconds(texts) / size:.3f} s a MB"
        )
        for line in sorted(lines) if show else ():
            print(f"  - {line.strip()[:200]}\n  + {redact(line).strip()[:200]}")


def main(arguments):
    is_accurate = score("The set", labelled.SECRETS, labelled.NEAR_MISSES)
    score("Held out", labelled.HELD_OUT_SECRETS, labelled.HELD_OUT_NEAR_MISSES)
    is_linear = hostile()
    if arguments:
        transcripts(arguments[0], "--show" in arguments)
    verdict({"95% removed and 5% damaged in the set": is_accurate, "linear time": is_linear})


if __name__ == "__main__":
    main(sys.argv[1:])
