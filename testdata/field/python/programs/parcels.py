"""A parcel-tracking service. Every route builds the same overview, and all but /overview add one planted problem."""

import hashlib
import json
import random
import statistics
import sys
import textwrap
import threading
import time
from collections import Counter
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlencode

import httpx
import jsonschema
import uvicorn
from fastapi import FastAPI
from mako.template import Template
from peewee import CharField, ForeignKeyField, IntegerField, Model, SqliteDatabase, chunked, fn

Page = dict[str, Any]

DATABASE = SqliteDatabase("parcels.db")
CARRIER = httpx.Client(base_url="http://127.0.0.1:8472")
PRINTER = threading.Semaphore(1)
START = datetime(2025, 3, 1, tzinfo=timezone.utc)
CITIES = ["Leeds", "Porto", "Graz", "Turku", "Ghent", "Split", "Brno"]
ROWS = [{"code": f"P{i:05}", "city": CITIES[i % 7], "grams": 100 + i * 37 % 900} for i in range(300)]
LABEL_SOURCE = "<b>${code}</b> to ${city}\n% if grams > 500:\nheavy\n% else:\nlight\n% endif\n"
LABEL = Template(LABEL_SOURCE)
SCHEMA = {
    "type": "object",
    "required": ["code", "city"],
    "properties": {"code": {"type": "string"}, "city": {"enum": CITIES}, "grams": {"type": "integer", "minimum": 1}},
}
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)

app = FastAPI()


class Record(Model):
    class Meta:
        database = DATABASE


class Depot(Record):
    name = CharField()


class Parcel(Record):
    code = CharField()
    depot = ForeignKeyField(Depot)


class Scan(Record):
    note = CharField()
    minutes = IntegerField()


def recent() -> list[str]:
    return [f"{p.code} {p.depot.name}" for p in Parcel.select(Parcel, Depot).join(Depot).limit(120)]


def labels() -> list[str]:
    return [LABEL.render(**row) for row in ROWS[:130]]


def valid_rows() -> int:
    return sum(VALIDATOR.is_valid(row) for row in ROWS[:70])


def links() -> list[str]:
    return ["/track?" + urlencode(row) for row in ROWS]


def arrivals() -> list[str]:
    return [(START + timedelta(hours=i)).strftime("%a %d %b %H:%M") for i in range(450)]


def notices() -> list[str]:
    return [textwrap.fill(f"Parcel {row['code']} is on its way to {row['city']}. " * 3, 40) for row in ROWS[:45]]


def checksums() -> list[str]:
    return [hashlib.sha256(json.dumps(row).encode()).hexdigest() for row in ROWS + ROWS[:150]]


def weights() -> list[float]:
    return [statistics.median(row["grams"] for row in ROWS[i:]) for i in range(70)]


def busiest() -> list[str]:
    return [Counter(row["city"] for row in ROWS[i:]).most_common(1)[0][0] for i in range(70)]


@app.get("/overview")
def overview() -> Page:
    panels = (recent, labels, links, arrivals, notices, checksums, weights, busiest)
    return {"valid": valid_rows(), "sizes": [len(panel()) for panel in panels]}


def depot_names() -> list[str]:
    return [parcel.depot.name for parcel in Parcel.select().limit(90)]


def damaged_minutes() -> int:
    return Scan.select(fn.SUM(Scan.minutes)).where(Scan.note.contains("damaged")).scalar()


def check_manifest() -> None:
    for row in ROWS[:16]:
        jsonschema.validate(row, SCHEMA)


def stickers() -> list[str]:
    return [Template(LABEL_SOURCE).render(**row) for row in ROWS[:16]]


def tell_carrier() -> int:
    return CARRIER.post("/pickups").status_code


def print_label() -> None:
    with PRINTER:
        time.sleep(0.06)


@app.get("/depots")
def depots() -> Page:
    return overview() | {"depots": len(depot_names())}


@app.get("/claims")
def claims() -> Page:
    pages = [overview() for _ in range(8)]
    return pages[0] | {"minutes": damaged_minutes()}


@app.get("/manifest")
def manifest() -> Page:
    check_manifest()
    return overview()


@app.get("/sheet")
def sheet() -> Page:
    return overview() | {"stickers": len(stickers())}


@app.get("/pickup")
def pickup() -> Page:
    pages = [overview() for _ in range(8)]
    return pages[0] | {"carrier": tell_carrier()}


@app.get("/print")
def printing() -> Page:
    print_label()
    return overview()


class Carrier(BaseHTTPRequestHandler):
    """Stands in for a slow remote service."""

    def do_POST(self) -> None:
        time.sleep(0.3)
        self.send_response(204)
        self.end_headers()


def seed() -> None:
    chance = random.Random(1)
    DATABASE.create_tables([Depot, Parcel, Scan])
    with DATABASE.atomic():
        Depot.insert_many([{"name": f"Depot {i}"} for i in range(200)]).execute()
        Parcel.insert_many([{"code": row["code"], "depot": 1 + i % 200} for i, row in enumerate(ROWS)]).execute()
        notes = (f"belt {chance.random()} {'damaged' if i % 999 == 0 else 'fine'} " * 4 for i in range(600_000))
        for batch in chunked(notes, 5000):
            Scan.insert_many([{"note": note, "minutes": 3} for note in batch]).execute()


if __name__ == "__main__":
    if sys.argv[1] == "seed":
        seed()
    elif sys.argv[1] == "carrier":
        ThreadingHTTPServer(("127.0.0.1", 8472), Carrier).serve_forever()
    else:
        uvicorn.run(app, port=8471, log_level="warning")
