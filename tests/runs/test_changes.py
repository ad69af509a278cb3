"""Files and commits come from git too, against the run's starting state."""

import subprocess

from support.briefs import section

GIT = "git -c user.name=n -c user.email=n@example.com -c core.editor=true"


def shell(script):
    subprocess.run(script.replace("git ", f"{GIT} "), shell=True, check=True, capture_output=True)


def test_shell_edits_count_and_what_was_dirty_or_is_reverted_does_not(
    hook, transcript, segue, project
):
    shell("git init; for f in sed dirty more back gone 'é b'; do seq 5 > \"$f\"; done; git add .")
    shell("git commit -m before; echo mine >> dirty; echo mine >> more; echo x > untracked")
    hook("UserPromptSubmit")
    transcript.user("Go.").tool("Edit", {"file_path": str(project / "back")})
    transcript.tool("Write", {"file_path": str(project / "scratch")})
    shell("sed -i.bak s/3/three/ sed; rm sed.bak gone; seq 2 >> more; seq 3 > new; echo >> 'é b'")
    shell("git commit -m 'Spell three' sed; touch dirty")
    brief = segue("brief").out
    assert sorted(section(brief, "Files changed").strip().splitlines()) == [
        "> gone (+0 -5)",
        "> more (+2 -0)",
        "> new (+3 -0)",
        "> sed (+1 -1)",
        "> é b (+1 -0)",
    ]
    assert [line[10:] for line in section(brief, "Commits").strip().splitlines()] == ["Spell three"]


def test_a_commit_that_a_rebase_makes_is_listed_once(hook, transcript, segue):
    shell("git init -b main; echo 1 > f; git add f; git commit -m before; git branch other")
    shell("git checkout other; echo 2 > f; git commit -am theirs; git checkout main")
    hook("UserPromptSubmit")
    shell("echo 3 > f; git commit -am ours")
    transcript.user("Go.").bash("git commit -am ours", "[main 1234567] ours")
    shell("git rebase other || { echo 4 > f; git add f; git rebase --continue; }")
    name = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True)[:7]
    commits = section(segue("brief").out, "Commits")
    assert (f"> {name} ours" in commits, commits.count("ours")) == (True, 1)
