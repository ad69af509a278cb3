"""How often the answer is in the first five hits, for `segue recall --all` and for grep.

The questions are model-labelled. Each was written for an entry that was drawn at random, in other
words than the entry's but for names, before any search was run. With it goes a phrase of that
entry. All the folder's transcripts are imported as one repository.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

from common import environment, imported_copy, scratch

QUESTIONS = {
    "Why did the pipeline look at main instead of my commit?": "checking the main branch",
    "Why do the Prisma files always show up as modified?": "regenerate every time",
    "How does the tokenizer app remember which models were chosen?": "LocalStorage for model",
    "Which tool was suggested for trying a GitHub Action locally?": "test it with `act`",
    "Did we let pyright errors break the build?": "allow type check failures",
    "Why was the timeline's sidechain heading the wrong colour?": "#e8f5e8",
    "What was wrong with the assertion about the combined transcript link?": "Jinja2 variable name",
    "How do I serve the audio app on my own machine?": "rackup config.ru",
    "Whose testing ideas does the TodoMVC scenario follow?": "Kaner",
    "Did we choose SSH or HTTPS for the tokenizer submodule?": "would be the better choice",
    "Should a zip inside a tarball be unpacked too?": "ZIP inside tar",
    "What did I ask for to prove that the top priority findings are real?": "for each P1 item",
    "What is written to the log when cleanup removes a shadow branch?": "deleted orphaned shadow",
    "What happened when a colleague's prompt produced no automatic commits?": "the other dev",
    "Where else did the same kind of bug turn up?": "another instance of the same bug",
    "Which licences did I ask about, such as Mozilla's and BSD?": "9 MPL-2.0",
    "Why did we remove the ref from the workflow's checkout step?": "drop the `ref` entirely",
    "Where is it best to put the agent's name into the log context?": "hook_registry.go:153",
    "Which branch has the progress display for git-sync?": "dev/progress-indicators",
    "Why are pull request refs a security risk?": "being foreign code",
    "Which function throws away lines under ten characters?": "short line filtering",
    "What option limits how many refs are pushed to a target at once?": "--target-max-ref-updates",
    "Was the convert package kept when the bridge was deleted?": "legitimate shared helper",
    "Did I want a pull request for the LSP work?": "no PR needed",
    "How large was the uncommitted work on the retrieval follow-ups?": "2,050 lines",
    "Why did graph search rank tests above the actual code?": "never entered ranking",
    "At which URL is the list of agent skills published?": "/.well-known/agent-skills/index.json",
    "Why did the empty chat text stay after messages arrived?": "without ever removing it",
    "Which author's book is the design analyst based on?": "Kent Beck",
    "What was the verdict on rebuilding the lessons file?": "pure artifact refresh",
    "Why could the commit not be signed with GPG?": "GPG 서명 에이전트",
    "How is a checkpoint without any changes judged?": "with no code diff",
    "Does anything read the saved transcript start position?": "stored but NOT used",
    "What did merging the parent branch bring in?": "b5e924cd",
    "How did we test opening a conversation without tmux?": "mints a token",
    "Why did the section cards lose their glass look?": "card-in-card",
    "How many tests ran when the home page was changed to say open source?": "1329 pass",
    "Which per-file attribution field got dropped in a conversion?": "UserAddedPerFile",
    "What goes missing from a session if hooks never fire?": "falls back to `initializeSession`",
    "When does git-ai lose track of who wrote a line?": "attribution chain breaks",
}


def by_grep(words, files, *, needs_all):
    """The lines with every word, or else those with the rarest word that any line has."""
    found = {}
    for word in words:
        command = ["grep", "-ihF", "--", word, *files]
        found[word] = subprocess.run(command, capture_output=True).stdout.splitlines()
    lines = min(filter(None, found.values()), key=len, default=[])
    if needs_all:
        lines = [line for line in lines if all(word.encode() in line.lower() for word in words)]
    return [line.decode() for line in lines[:5]]


with scratch() as root:
    files = imported_copy(Path(sys.argv[1]), root)

    def segue(*arguments):
        command = [sys.executable, "-m", "segue", *arguments, "--json"]
        done = subprocess.run(command, env=environment(root), cwd=root, capture_output=True)
        return json.loads(done.stdout)

    print(segue("import"))
    scores = dict.fromkeys(("recall", "recall, in the passage", "grep, all", "grep, rarest"), 0)
    for question, phrase in QUESTIONS.items():
        hits = segue("recall", "--all", question)["hits"][:5]
        whole = [segue("recall", hit["id"])["hits"][0] for hit in hits]
        words = [word for word in re.findall(r"[\w-]+", question.lower()) if len(word) > 4]
        texts = (
            [hit["subject"] + hit["text"] for hit in whole],
            [hit["subject"] + hit["text"] for hit in hits],
            by_grep(words, files, needs_all=True),
            by_grep(words, files, needs_all=False),
        )
        for way, five in zip(scores, texts, strict=True):
            scores[way] += any(phrase in text for text in five)
    for way, score in scores.items():
        print(f"{way}: {score} of {len(QUESTIONS)}")
