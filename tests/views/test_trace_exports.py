"""Each export of a trace, read by an independent reader."""
import os
from collections import Counter, defaultdict

import pytest

from support import Workspace
from trace_support import (TRACE, arrows, calls, otf2_events, pair_up, perfetto, read_otf2, tau_messages, tau_names,
                           tau_records)

ROUNDS = 5
ODD_NAME = '=1+1, "q"\n'
MESSAGES = Counter({(0, 3, 300, 300): 1})
for rank in range(4):
    for peer, length in ((rank + 1) % 4, 7), ((rank + 3) % 4, 11), (rank ^ 2, 20000):
        MESSAGES[rank, peer, length, length] = ROUNDS


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("messages"))
    work.mpirun(4, work.build("trace/messages.c", mpi=True), ROUNDS, env=TRACE)
    return work


@pytest.fixture(scope="module")
def details(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("details"))
    work.run(work.build("trace/details.c"), env=TRACE)
    return work


def check_messages(messages):
    assert Counter(message[:4] for message in messages) == MESSAGES
    assert all(message.sent <= message.received for message in messages)


def profiled_calls(job):
    return {(rank, name): row.calls
            for rank in range(4) for name, row in job.profile(f"profile.{rank}.0.0").rows.items()}


def check_nesting(steps):
    """`steps` holds (thread, name, whether it enters, time). Returns the calls by thread and name."""
    stacks, now, entered = defaultdict(list), Counter(), Counter()
    for thread, name, enters, time in steps:
        assert time >= now[thread]
        now[thread] = time
        if enters:
            stacks[thread].append(name)
            entered[thread, name] += 1
        else:
            assert stacks[thread].pop() == name
    assert not any(stacks.values())
    return entered


def test_csv_has_each_call(job):
    assert Counter((int(row["rank"]), row["name"]) for row in calls(job)[0]) == profiled_calls(job)
    assert {(row["rank"], row["name"]) for row in calls(job, "--rank", "2", "--name", "exchange")[0]} == \
        {("2", "exchange")}


def test_perfetto(job):
    events = perfetto(job)
    slices = [event for event in events if event["ph"] == "X"]
    assert Counter((event["pid"], event["name"]) for event in slices) == profiled_calls(job)
    check_messages(arrows(events))
    names = {event["pid"]: event["args"]["name"] for event in events if event["name"] == "process_name"}
    assert names == {rank: f"rank {rank} on {os.uname().nodename}" for rank in range(4)}
    assert {(event["pid"], event["args"]["value"]) for event in events if event["ph"] == "C"} == \
        {(rank, 40 + rank) for rank in range(4)}
    ends = defaultdict(set)  # a viewer ties each end of an arrow to the innermost slice around it
    for flow in (event for event in events if event["ph"] in "sf"):
        around = [event for event in slices
                  if event["tid"] == flow["tid"] and event["ts"] <= flow["ts"] <= event["ts"] + event["dur"] + 1e-6]
        ends[flow["ph"]].add(min(around, key=lambda event: event["dur"])["name"])
    assert ends == {"s": {"MPI_Sendrecv()", "MPI_Isend()", "MPI_Send()"},
                    "f": {"MPI_Sendrecv()", "MPI_Waitall()", "MPI_Recv()"}}


def rank_of(location):
    return int(location.group.name.split()[1])


def otf2_steps(events, thread=rank_of):
    return [(thread(location), event.region.name, type(event).__name__ == "Enter", event.time)
            for location, event in events if hasattr(event, "region")]


def peer_of(communicator, peer):
    return rank_of(communicator.group.members[peer])


def test_otf2(job):
    events = otf2_events(job)
    assert check_nesting(otf2_steps(events)) == profiled_calls(job)
    check_messages(pair_up(
        [(rank_of(at), peer_of(e.communicator, e.receiver), e.msg_tag, e.msg_length, e.time)
         for at, e in events if hasattr(e, "receiver")],
        [(peer_of(e.communicator, e.sender), rank_of(at), e.msg_tag, e.msg_length, e.time)
         for at, e in events if hasattr(e, "sender")]))
    requests = defaultdict(list)
    for location, event in events:
        if hasattr(event, "request_id"):
            requests[rank_of(location), event.request_id].append(type(event).__name__)
    assert Counter(map(tuple, requests.values())) == {
        ("MpiIsend", "MpiIsendComplete"): 8 * ROUNDS, ("MpiIrecvRequest", "MpiIrecv"): 8 * ROUNDS,
        ("MpiIrecvRequest", "MpiRequestCancelled"): 4,
        ("NonBlockingCollectiveRequest", "NonBlockingCollectiveComplete"): 4 * ROUNDS}
    broadcasts = {(rank_of(at), peer_of(e.communicator, e.root), e.size_received) for at, e in events
                  if "BCAST" in str(getattr(e, "collective_op", "")) and len(e.communicator.group.members) == 2}
    assert broadcasts == {(0, 2, 16), (2, 2, 0), (1, 3, 16), (3, 3, 0)}


def test_otf2_of_some_ranks_replaces_an_older_archive(job):
    otf2_events(job)
    events = otf2_events(job, "--rank", "1,3")
    assert {(rank_of(at), peer_of(e.communicator, e.receiver)) for at, e in events if hasattr(e, "receiver")} == \
        {(1, 3), (3, 1)}
    assert sorted(path.name for path in job.path.glob("otf2/**/*")) == \
        ["0.def", "0.evt", "1.def", "1.evt", "traces", "traces.def", "traces.otf2"]


def check_tau_records(job, records, names):
    timers = [(node, names[event][:-1], step == 1, time) for event, node, _, step, time in records
              if names[event].endswith(" ")]
    assert check_nesting(timers) == profiled_calls(job)
    check_messages(tau_messages(records))
    for rank in range(4):
        own = [(names[event], parameter, time) for event, node, _, parameter, time in records if node == rank]
        assert [record[:2] for record in own[:2] + own[-2:]] == \
            [("EV_INIT", 3), ("WALL_CLOCK", own[1][2] // 10 ** 6),
             ("FLUSH_CLOSE", 0), ("WALL_CLOCK", own[-1][2] // 10 ** 6)]
        assert [parameter for name, parameter, _ in own if name == "cells"] == [0, 40 + rank, 0]
    assert abs(records[-1][4] / 1e6 - (job.path / "profile.3.0.0").stat().st_mtime) < 60


def test_tau_trace(job):
    job.run("tarry", "export", "--format", "tau-trace", "-o", "tau")
    records = [record for rank in range(4) for record in tau_records(job.path / f"tau/tautrace.{rank}.0.0.trc")]
    check_tau_records(job, records, tau_names(job.path / "tau/events.3.edf"))


def test_the_two_steps_of_a_job_script(job):
    job.run("tau_treemerge.pl")
    records = tau_records(job.path / "tau.trc")
    check_tau_records(job, records, tau_names(job.path / "tau.edf"))
    assert [record[4] for record in records] == sorted(record[4] for record in records)
    job.run("tau2otf2", "tau.trc", "tau.edf", "app")
    assert check_nesting(otf2_steps(read_otf2(job, job.path / "app.otf2"))) == profiled_calls(job)


def test_converters_say_what_is_missing(work):
    assert "holds no trace" in work.run("tau_treemerge.pl", status=2).stderr
    assert "three arguments" in work.run("tau2otf2", "tau.trc", status=2).stderr


@pytest.mark.parametrize("format_name", ["otf2", "tau-trace", "csv", "perfetto"])
def test_an_export_that_cannot_be_written(job, format_name):
    target = "/dev/full" if format_name in ("csv", "perfetto") else "profile.0.0.0/out"
    assert "cannot " in job.run("tarry", "export", "--format", format_name, "-o", target, status=2).stderr


def test_details_in_perfetto(details):
    events = perfetto(details)
    by_name = {event["name"]: event for event in events}
    assert [event["args"] for event in events if event["name"].startswith(ODD_NAME)] == \
        [{"width": -640, "gain": 0.1, "path": 'a"b\\c'}]
    assert by_name["inner"]["args"] == {"big": 2 ** 63 - 1, "nan": "nan"}
    assert by_name["tick"]["ph"] == "i"
    assert len({event["tid"] for event in events if event["name"] == "request"}) == 3
    rows = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    assert (rows[by_name["frame 1"]["tid"]], by_name["frame 1"]["args"]) == ("camera: decode", {"device": "DSP 1"})


def test_frames_need_no_trace(work, details):
    work.run(details.path / "details")
    assert [event["name"] for event in perfetto(work) if event["ph"] == "X"] == ["frame 0", "frame 1"]


def test_details_in_the_other_formats(details):
    events = otf2_events(details)
    entered = check_nesting(otf2_steps(events, thread=lambda location: location.name))
    assert [number for (_, name), number in entered.items() if name == "request"] == [1, 1, 1]
    arguments = {event.parameter.name: getattr(event, "string", None) or event.value
                 for _, event in events if hasattr(event, "parameter")}
    assert float(arguments.pop("gain")) == 0.1
    assert arguments == {"width": -640, "big": 2 ** 63 - 1, "nan": "nan", "path": 'a"b\\c'}

    names = Counter(row["name"] for row in calls(details)[0])
    assert names["request"] == 3 and names["'=1+1, \"q\"\\n\\xff"] == 1

    details.run("tau_treemerge.pl")
    names = tau_names(details.path / "tau.edf")
    entered = check_nesting((thread, names[event], step == 1, time)
                            for event, _, thread, step, time in tau_records(details.path / "tau.trc") if event < 60000)
    assert [number for (_, name), number in entered.items() if name == "request "] == [1, 1, 1]
