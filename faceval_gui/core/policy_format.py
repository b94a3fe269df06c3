"""What the writer and the reader of policy files share."""

import hashlib
import json
from typing import Any

FORMAT = "faceval-policy"
FORMAT_VERSION = 1


def checksum(values: dict[str, Any]) -> str:
    """Of the values, however they are laid out: 1 and 1.0 are the same. It shows an edit, and is no signature."""
    rest = json.dumps({key: value for key, value in values.items() if key != "checksum"})
    return hashlib.sha256(json.dumps(json.loads(rest, parse_int=float), sort_keys=True).encode()).hexdigest()
