"""What a warehouse's message keeps when it goes into a bug report."""

import pytest

from dex.commands.connect.redaction import LONGEST_MESSAGE, without_names

PROFILE = {
    "host": "db.acme.example",
    "database": "acme",
    "schema": "acme_dev",
    "user": "dex",
    "password": "p(ss w0rd",
    "keyfile_json": {"client_id": "1234567"},
    "role": "",
    "port": 5432,
}


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("permission denied for database acme", "permission denied for database <database>"),
        ("Object 'ACME.ACME_DEV' does not exist", "Object '<database>.<schema>' does not exist"),
        ("db.acme.example refused p(ss w0rd for 1234567", "<host> refused <password> for <keyfile_json>"),
        ("dex may not use dex_connect_1f, or its index", "<user> may not use dex_connect_1f, or its index"),
        ("No access for ci@other-project.iam.example.", "No access for <email>."),
        ("See https://console.example/jobs?project=other", "See <address>"),
        ("No route to 192.0.2.7 or 2001:db8::7", "No route to <ip> or <ipv6>"),
        ('Cannot open "/home/ann/x.db" or s3a://lake/raw', 'Cannot open "<path>" or <address>'),
        ("Your role ANALYST_EU lacks it, as does user 'ann'", "Your role <name> lacks it, as does user <name>"),
        ("User does not have CREATE SCHEMA", "User does not have CREATE SCHEMA"),
        ("Cannot parse 2024-01-31 09:30:00 as x::date", "Cannot parse 2024-01-31 09:30:00 as x::date"),
        ('create /* {"owner": "ann"} */ failed\nLINE 1: create', "create failed"),
    ],
)
def test_names_give_way_and_the_cause_stays(message, shown):
    assert without_names(message, PROFILE) == shown


def test_a_long_message_is_cut_after_its_names_are_gone():
    assert without_names("x" * (LONGEST_MESSAGE - 4) + " db.acme.example", PROFILE).endswith("x <ho…")
