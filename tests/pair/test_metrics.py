from hypothesis import given
from hypothesis import strategies as st

from gitstore.pair.outcome import printed
from gitstore.pair.rules.metrics import metrics, turns
from gitstore.pair.rules.record import PairEvent

DAY = """
0 init
2 send-plan 001-p
6 report 001-p agree
10 send-brief 002-a
11 queue 003-b set
15 step 002-a 1
17 step 002-a 2
20 note 002-a n2:blocking
21 wake 002-a checkin
22 send-steer 002-a s1
25 report 002-a object
30 send-steer 002-a s2
40 report 002-a done
40 wake 002-a report:done
41 send-brief 003-b queued
47 log - review
50 failover 003-b pi-to-devin
52 send-brief 003-b
"""


def events(text):
    rows = (line.split() for line in text.strip().split("\n"))
    return [PairEvent(int(minute) * 60, "someone", *rest) for minute, *rest in rows]


def test_a_day_is_summed_up():
    decisions = [
        ["ts", "phase", "decision", "why", "evidence", "result"],
        ["", "Review", "Accepted 002", "", "", ""],
        ["", "plan", "go ahead", "", "", "agreed"],
        ["", "steer", "reject", "", "", ""],
    ]
    assert printed(metrics(events(DAY), decisions, now=60 * 60 + 59)) == {
        "wall": "60m",
        "sidekick": "busy 46m (77%), idle 12m in 4 gaps; 2 briefs, median 17m; "
        "1 plan responses in 4m",
        "queue": "1 queued, 1 taken, 1 started without delay",
        "master": "2 wakes, 1 check-ins, median 7m from report to review",
        "failovers": "1 (pi-to-devin)",
        "steps": "2 steps, 1 notes, 1 blocking, median 3m from step to note",
        "verdicts": "accept 1, agreed 1",
        "briefs": ["002-a 25m", "003-b 17m (running)"],
    }


def test_the_clock_stops_with_the_last_event_and_empty_lines_are_left_out():
    found = printed(metrics(events(DAY + "55 report 003-stop partial"), [], now=10**6))
    assert (found["wall"], found["briefs"][1]) == ("55m", "003-b 12m (stopped)")
    assert printed(metrics(events(DAY + "53 pause"), [], 3600))["briefs"][1].endswith("(paused)")
    assert list(metrics(events("0 init"), [], 999)) == ["wall", "sidekick", "master", "verdicts"]


@given(st.lists(st.sampled_from(events(DAY)), max_size=30))
def test_turns_never_overlap_whatever_was_lost_or_repeated(some):
    spans = turns(sorted(some, key=lambda event: event.epoch), 4000)
    edges = [edge for turn in spans for edge in (turn.start, turn.end)]
    assert edges == sorted(edges)
    assert "wall" in metrics(some, [], 4000)


def test_reviews_count_without_a_log_row_and_not_twice_with_one():
    history = events("0 send-brief 1-a\n10 report 1-a done\n11 send-brief 2-b\n20 report 2-b done")
    reviews = events("23 verdict 2-b accept\n30 verdict 1-a revise")
    found = metrics(history, [["", "review", "accept", "", "", ""]], 0, reviews)
    assert (str(found["verdicts"]), str(found["wall"])) == ("accept 1, revise 1", "20m")
    assert found["master"].as_json() == {"wakes": 0, "check_ins": 0, "median_minutes": 3}
