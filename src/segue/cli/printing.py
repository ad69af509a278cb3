"""The one JSON object that a command prints."""

import json


def print_json(value: object) -> None:
    print(json.dumps(value, default=str))
