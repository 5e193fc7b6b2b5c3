"""Keeping one comment on a pull request up to date, through GitHub's REST API."""

import itertools
import json
import urllib.error
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

PAGE_SIZE = 100
TIMEOUT_SECONDS = 30
FORBIDDEN = 403


@dataclass(frozen=True)
class PullRequest:
    api_url: str
    repository: str
    number: int
    token: str = field(repr=False)

    def keep_comment(self, marker: str, text: str) -> None:
        """Leaves exactly one comment of the token's that starts with the marker."""
        issues = f"/repos/{self.repository}/issues"
        body = {"body": f"{marker}\n{text}"}
        marked = [one for one in self.comments() if (one.get("body") or "").startswith(marker)]
        earlier = self.own(marked) if marked else []
        if earlier:
            self.request("PATCH", f"{issues}/comments/{earlier[0]['id']}", body)
        else:
            self.request("POST", f"{issues}/{self.number}/comments", body)
        # Two runs that began together may each have written one.
        for duplicate in earlier[1:]:
            self.request("DELETE", f"{issues}/comments/{duplicate['id']}")

    def comments(self) -> Iterator[dict[str, Any]]:
        path = f"/repos/{self.repository}/issues/{self.number}/comments"
        for page in itertools.count(1):
            found = self.request("GET", f"{path}?per_page={PAGE_SIZE}&page={page}")
            yield from found
            if len(found) < PAGE_SIZE:
                return

    def own(self, comments: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Anyone can paste the marker, and their comment is not ours to rewrite."""
        try:
            key, value = "login", self.request("GET", "/user")["login"]
        except urllib.error.HTTPError as error:
            if error.code != FORBIDDEN:
                raise
            # The token of a workflow or an app is no user, and comments as a bot.
            key, value = "type", "Bot"
        return [one for one in comments if (one.get("user") or {}).get(key) == value]

    def request(self, method: str, path: str, body: dict[str, str] | None = None) -> Any:
        headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
        data = json.dumps(body).encode() if body else None
        request = urllib.request.Request(self.api_url.rstrip("/") + path, data, headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            return json.loads(response.read() or b"null")
