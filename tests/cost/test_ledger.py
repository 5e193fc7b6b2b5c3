"""The day's account: what is reserved, what is billed, and what a crash leaves."""

import json
import subprocess
import sys

import pytest

from dex import DexError
from dex.cost.ledger import Ledger

# The ledger is all that these processes load, so twenty of them are quick.
SPENDER = """
import pathlib, sys
from dex.cost.ledger import Ledger
ledger = Ledger(pathlib.Path(sys.argv[1]), "postgres")
print(flush=True)
input()
reservation = ledger.reserve("check", 4, most=7, least=1, ceiling=100)
print(reservation.amount if reservation else 0, flush=True)
if reservation:
    reservation.record(2)
    print(flush=True)
    input()
    reservation.settle(reservation.amount, is_whole=True)
"""


def spenders(folder, count):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    processes = [subprocess.Popen([sys.executable, "-c", SPENDER, folder], **pipes) for _ in range(count)]
    for one in processes:
        one.stdout.readline()
    for one in processes:
        one.stdin.write("\n")
    return {one: float(one.stdout.readline()) for one in processes}


@pytest.fixture
def ledger(tmp_path):
    return Ledger(tmp_path, "postgres")


def spend(ledger, estimate, billed, command="check", is_whole=True):
    ledger.reserve(command, estimate, 1000, 0, None).settle(billed, is_whole)


@pytest.mark.exhaustive
def test_twenty_processes_share_a_ceiling_exactly(ledger, tmp_path):
    held = spenders(tmp_path, 20)
    assert sorted(held.values()) == [0] * 5 + [2] + [7] * 14
    for one in held:
        one.communicate("\n")
    assert ledger.committed() == 100


def test_a_killed_command_pays_for_what_it_ran_and_holds_no_more(ledger, tmp_path):
    (process,) = spenders(tmp_path, 1)
    process.stdout.readline()
    assert ledger.committed() == 7
    process.kill()
    process.communicate()
    assert ledger.committed() == 2


def test_the_day_counts_bills_and_only_its_own(ledger, tmp_path):
    spend(ledger, 50, 5)
    entry = ledger.entries()[0]
    ledger.append(entry | {"id": "old", "at": "2020-01-01T23:59:59+00:00"})
    ledger.append(entry | {"id": "other", "connector": "bigquery"})
    assert ledger.committed() == 5


def test_calibration_is_the_median_of_whole_runs_of_the_same_command(ledger):
    spend(ledger, 1, 100, command="build")
    assert ledger.calibration("check").ratio == 100
    for billed in (2, 3, 40):
        spend(ledger, 1, billed)
    spend(ledger, 1, 0.01, is_whole=False)
    assert (ledger.calibration("check").ratio, ledger.calibration("check").runs) == (3, 3)


def test_a_torn_line_costs_only_itself(ledger):
    spend(ledger, 1, 2)
    ledger.path.write_bytes(b"\xef\xbb\xbf" + ledger.path.read_bytes().replace(b"\n", b"\r\n") + b'{"dex_spend": 1, "i')
    spend(ledger, 1, 3)
    assert ledger.committed() == 5


@pytest.mark.parametrize("line", [{"dex_spend": 2}, {"billed_bytes": 10}, [1], {"dex_spend": 1, "id": "a"}])
def test_a_ledger_that_dex_cannot_read_is_refused_and_kept(ledger, line):
    ledger.path.write_text(json.dumps(line))
    with pytest.raises(DexError, match="Move it away"):
        ledger.committed()
    assert ledger.path.read_text() == json.dumps(line)
