"""All that Segue knows of OpenAI's Codex CLI. Tested on 0.173.0."""
