"""Point-to-point messages, against sums worked out from tests/programs/mpi/messages.c."""
import pytest

from mpi_support import assert_all_arrived, built_once, bytes_by_function, calls, matrix, measure, needs_mpi

pytestmark = needs_mpi
messages = built_once("mpi/messages.c")
errors = built_once("mpi/errors.c")

# {(from, to): (messages, integers)}
MATRICES = {
    "send_modes": (2, {(0, 1): (16, sum(range(1, 9)) + 2 * sum(range(9, 13)))}),
    "persistent_receives": (3, {(1, 0): (3, 6), (2, 0): (3, 12)}),
    "cancels": (2, {(1, 0): (1, 3)}),
    "no_peer": (2, {(0, 1): (1, 0), (1, 0): (1, 0)}),
    "freed_requests": (2, {(1, 0): (5, 15)}),
    "matched_probes": (3, {(1, 0): (1, 5), (2, 0): (1, 10)}),
    "exchanges": (3, {(0, 1): (1, 1), (1, 2): (1, 2), (2, 0): (1, 3),
                      (1, 0): (1, 10), (2, 1): (1, 10), (0, 2): (1, 10)}),
    "derived_types": (2, {(0, 1): (3, 2 * 3 * (2 + 3 + 4))}),
    "huge": (1, {(0, 0): (1, 540_000_000)}),
    "communicators": (4, {(0, 3): (1, 1), (0, 2): (1, 2), (0, 1): (1, 3), (1, 2): (1, 4), (2, 3): (1, 5),
                          (2, 1): (1, 6), (3, 1): (1, 7), (3, 0): (2, 17), (2, 2): (1, 10)}),
    "threads multiple": (1, {(0, 0): (4 * 5001, 5000 * (1 + 2 + 3 + 4) + 400)}),
    "paused": (2, {(0, 1): (1, 2), (1, 0): (1, 2)}),
    "callbacks": (2, {(0, 1): (1, 6), (1, 0): (1, 6)}),
    "newer_calls": (2, {(0, 1): (3, 28), (1, 0): (2, 8)}),
}


@pytest.mark.parametrize("case", MATRICES)
def test_messages_count_as_they_were_moved(work, messages, case):
    ranks, integers = MATRICES[case]
    pairs = {pair: (count, 4 * size) for pair, (count, size) in integers.items()}
    measure(work, ranks, messages, *case.split())
    assert matrix(work) == pairs
    summary = work.json("mpi")
    assert_all_arrived(summary, pairs)
    total = sum(size for _, size in pairs.values())
    assert sum(site["bytes"] for site in summary["call_sites"]) == 2 * total
    assert sum(site["calls"] for site in summary["call_sites"]) == sum(calls(summary).values())


@pytest.mark.parametrize("level", [[], ["multiple"]])
def test_every_wait_and_test_form_counts_what_arrived(work, messages, level):
    measure(work, 2, messages, "completions", *level)
    each = 2 * 4 * (6 + 100)
    summary = work.json("mpi")
    forms = [verb + end for verb in ("Wait", "Test") for end in ("", "all", "any", "some")]
    assert bytes_by_function(summary) == {"Send": 8 * each, **dict.fromkeys(forms, each)}
    assert_all_arrived(summary, {(1, 0): (8 * 86, 8 * each)})

    site, = (site["site"] for site in summary["call_sites"] if site["name"] == "MPI_Waitall()")
    assert [(row["least_bytes"], row["most_bytes"], row["count"]) for row in summary["site_sizes"]
            if row["site"] == site] == [(4, 7, 22), (8, 15, 44), (16, 31, 20)]


def test_pcontrol_stops_timers_and_has_no_row(work, messages):
    measure(work, 2, messages, "paused")
    assert set(calls(work.json("mpi"))) == {"MPI_Init_thread()", "MPI_Comm_rank()", "MPI_Comm_size()", "MPI_Send()",
                                            "MPI_Wait()", "MPI_Finalize()"}


def test_text_files_have_taus_events(work, messages):
    measure(work, 3, messages, "matched_probes", env={"TAU_COMM_MATRIX": "1"})
    assert work.profile("profile.2.0.0").events["Message size sent to node 0"][:4] == (1, 40, 40, 40)
    first = work.profile()
    assert first.events["Message size received from all nodes"][:4] == (2, 40, 20, 30)
    assert first.events["Message size received in wait"].count == 1
    assert first.rows["MPI_Mrecv()"].group == "MPI"


@pytest.mark.parametrize("case, pairs", [("failures", {(0, 0): (4, 48)}), ("escaping", {(0, 0): (3, 24)})])
def test_errors_reach_the_program_as_without_tarry(work, errors, case, pairs):
    bare = work.mpirun(1, errors, case).stdout
    assert measure(work, 1, errors, case).stdout == bare != ""
    assert matrix(work) == pairs


def test_a_program_with_only_a_session_is_measured(work):
    measure(work, 2, work.build("mpi/session.c", mpi=True, linked=False))
    assert matrix(work) == {(0, 1): (1, 20), (1, 0): (1, 20)}


@pytest.mark.parametrize("case", ["completions", "communicators", "freed_requests", "cancels"])
def test_a_trace_matches_every_message(work, messages, case):
    ranks = 4 if case == "communicators" else 2
    measure(work, ranks, "--trace", messages, case)
    sent = sum(count for count, _ in matrix(work).values())
    work.run("tarry", "export", "--format", "otf2", "-o", "out")
    events = [line.split()[0] for line in work.run("otf2-print", "-Werror", "out/traces.otf2").stdout.splitlines()
              if line.startswith("MPI_")]
    assert events.count("MPI_SEND") + events.count("MPI_ISEND") == sent
    assert events.count("MPI_RECV") + events.count("MPI_IRECV") == sent
    assert events.count("MPI_ISEND_COMPLETE") == events.count("MPI_ISEND")
