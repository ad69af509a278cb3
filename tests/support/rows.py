"""Transcripts, written row by row in the host's shapes."""

import json
import uuid
from datetime import UTC, datetime


class Transcript:
    def __init__(self, path, cwd="/src/project"):
        self.path, self.cwd, self.last, self.clock = path, str(cwd), None, 1_700_000_000
        path.write_bytes(b"")

    def row(self, kind, **fields):
        self.clock += 1
        stamp = datetime.fromtimestamp(self.clock, UTC).isoformat(timespec="milliseconds")
        row = {"type": kind, "uuid": str(uuid.uuid4()), "parentUuid": self.last, "cwd": self.cwd}
        row |= {"timestamp": stamp.replace("+00:00", "Z"), "sessionId": "s"} | fields
        self.last = row["uuid"]
        with self.path.open("a") as file:
            file.write(json.dumps(row) + "\n")
        return self

    def user(self, content, **fields):
        return self.row("user", message={"role": "user", "content": content}, **fields)

    def response(self, content, fill=20_000, model="claude-opus-5-6", usage=None, **fields):
        counts = {"input_tokens": 0, "cache_read_input_tokens": fill, "output_tokens": 0}
        message = {"id": uuid.uuid4().hex, "model": model, "content": content}
        return self.row("assistant", message=message | {"usage": usage or counts}, **fields)

    def reply(self, text="Done.", fill=20_000, **more):
        return self.response([{"type": "text", "text": text}], fill, **more)

    def tool(self, name, given, output="", *, error=False, details=None, beside=None, **fields):
        self.call = f"toolu_{uuid.uuid4().hex}"
        self.response(
            [{"type": "tool_use", "id": self.call, "name": name, "input": given}], **fields
        )
        blocks = [
            {"type": "tool_result", "tool_use_id": self.call, "content": output, "is_error": error}
        ]
        blocks += [{"type": "text", "text": beside}] if beside else []
        fields.pop("fill", None)
        return self.user(blocks, toolUseResult=details, **fields)

    def bash(self, command, output="", **more):
        return self.tool("Bash", {"command": command}, output, **more)

    def note(self, text):
        return self.tool(
            "Write", {"file_path": "/state/runs/port-0123abcd/note.md", "content": text}
        )

    def compaction(self, summary="Work was done."):
        self.last = None
        self.row("system", subtype="compact_boundary", compactMetadata={"postTokens": 3000})
        return self.user(summary, isCompactSummary=True)
