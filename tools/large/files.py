"""What the writers of all formats share."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def scaled(count: int, scale: float) -> int:
    return max(1, round(count * scale))


def compact(document: Json) -> str:
    return json.dumps(document, separators=(",", ":"), ensure_ascii=False)


def write_text(path: Path, pieces: Iterable[str]) -> int:
    with path.open("w", encoding="utf-8", newline="\n") as out:
        out.writelines(pieces)
    return path.stat().st_size


def totals(records: int, samples: int, weight: float, unit: str, size: int) -> Json:
    return {"records": records, "samples": samples, "weight": weight, "unit": unit, "bytes": size}
