"""A private tmux server, and a person at the keyboard."""

import shlex
import subprocess

from support.rig import wait_for


class Terminal:
    def __init__(self, rig, socket_folder):
        self.rig = rig
        rig.env |= {"TMUX_TMPDIR": str(socket_folder), "TERM": "xterm-256color"}
        rig.callback(self.tmux, "kill-server", check=False)
        self.pane = ""

    def tmux(self, *arguments, stdin=None, check=True):
        done = subprocess.run(
            ["tmux", "-u", *map(str, arguments)],
            env=self.rig.env,
            input=stdin,
            capture_output=True,
            text=True,
        )
        assert not (check and done.returncode), done.stderr
        return done.stdout

    def open(self, *arguments, width=110, name="work", before=(), ready=True):
        command = shlex.join(
            [*before, "claude", "--permission-mode", "acceptEdits", *map(str, arguments)]
        )
        size = ("-x", width, "-y", 40, "-c", self.rig.project)
        self.pane = self.tmux(
            "new-session", "-d", "-s", name, *size, "-PF", "#{pane_id}", command
        ).strip()
        if ready:
            self.see("❯\xa0")
        return self.pane

    @property
    def screen(self):
        return self.tmux("capture-pane", "-p", "-t", self.pane, check=False)

    def see(self, text):
        wait_for(lambda: text in self.screen, lambda: f"{text!r} in\n{self.screen}")

    def keys(self, *keys):
        self.tmux("send-keys", "-t", self.pane, *keys)

    def type(self, text):
        self.tmux("load-buffer", "-b", "person", "-", stdin=text)
        self.tmux("paste-buffer", "-dp", "-b", "person", "-t", self.pane)

    def submit(self, text):
        self.type(text)
        self.keys("Enter")
