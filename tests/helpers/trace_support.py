"""Reads what the trace exports write, with readers that owe nothing to Tarry."""
import csv
import io
import json
import struct
from collections import defaultdict, namedtuple

TRACE = {"TAU_TRACE": "1"}

Message = namedtuple("Message", "sender receiver tag length sent received")  # times in microseconds


def calls(work, *options, **run_options):
    """The CSV export's rows, and what it said on stderr."""
    result = work.run("tarry", "export", "--format", "csv", *options, **run_options)
    return list(csv.DictReader(io.StringIO(result.stdout))), result.stderr


def perfetto(work, *options):
    def refuse(word):
        raise ValueError(f"{word} is not JSON")
    text = work.run("tarry", "export", "--format", "perfetto", *options).stdout
    return json.loads(text, parse_constant=refuse)["traceEvents"]


def arrows(events):
    starts = {event["id"]: event for event in events if event["ph"] == "s"}
    ends = [(starts.pop(event["id"]), event) for event in events if event["ph"] == "f"]
    assert not starts
    return [Message(start["pid"], end["pid"], start["args"]["tag"], start["args"]["bytes"], start["ts"], end["ts"])
            for start, end in ends]


def otf2_events(work, *options):
    """Exports, has otf2-print check the archive, and returns (location, event) pairs."""
    work.run("tarry", "export", "--format", "otf2", "-o", "otf2", *options)
    return read_otf2(work, work.path / "otf2/traces.otf2")


def read_otf2(work, anchor):
    import otf2
    assert work.run("otf2-print", "-A", "-Werror", anchor).stderr == ""
    with otf2.reader.open(str(anchor)) as archive:
        return list(archive.events)


def tau_records(path):
    """(id, node, thread, parameter, microseconds)"""
    return list(struct.iter_unpack("<iHHqQ", path.read_bytes()))


def tau_names(path):
    head, _, *lines = path.read_text(errors="replace").splitlines()
    assert head == f"{len(lines)} dynamic_trace_events"
    return {int(line.split()[0]): line.split('"')[1] for line in lines}


def pair_up(sends, receives):
    """Messages, from lists of (sender, receiver, tag, length, time) in each rank's order."""
    channels = defaultdict(list)
    for *channel, time in sends:
        channels[tuple(channel)].append(time)
    messages = [Message(*channel, channels[tuple(channel)].pop(0), time) for *channel, time in receives]
    assert not any(channels.values())
    return messages


def tau_messages(records):
    halves = {60007: [], 60008: []}
    for event, node, _, bits, time in records:
        if event in halves:
            other, tag = (bits >> 24 & 255 | (bits >> 56 & 255) << 8), (bits >> 16 & 255 | (bits >> 48 & 255) << 8)
            ends = (node, other) if event == 60007 else (other, node)
            halves[event].append((*ends, tag, bits & 0xffff | (bits >> 32 & 1023) << 16, time))
    return pair_up(halves[60007], halves[60008])
