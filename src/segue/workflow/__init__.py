"""ORCHESTRATION.yaml, its prompts, its escalation rules, and the compaction gate."""

FILE_NAME = "ORCHESTRATION.yaml"
