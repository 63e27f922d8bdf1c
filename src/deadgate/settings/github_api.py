"""Asks GitHub's REST API which checks a branch requires. This is the only use of the network."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

import httpx

from deadgate import __version__
from deadgate.errors import InputError
from deadgate.settings.declared import classic_checks, rule_checks
from deadgate.settings.model import Requirements
from deadgate.workflow.data_files import setting_at

TIMEOUT_SECONDS = 15.0
_MAX_PAGES = 50


def fetch_requirements(repository: str, branch: str | None, environment: Mapping[str, str]) -> Requirements:
    """Rulesets and classic protection together. Any doubt is an error, never "nothing is required"."""
    if not re.fullmatch(r"(?!\.+/)[\w.-]+/(?!\.+$)[\w.-]+", repository, re.ASCII):
        raise InputError(f"--repo takes OWNER/NAME, not `{repository}`")
    token = (environment.get("GH_TOKEN") or environment.get("GITHUB_TOKEN") or "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise InputError("the token in GH_TOKEN or GITHUB_TOKEN holds characters that no token has")
    headers = {"Accept": "application/vnd.github+json", "User-Agent": f"deadgate/{__version__}"}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    base = (environment.get("GITHUB_API_URL") or "https://api.github.com").rstrip("/")
    try:
        with httpx.Client(headers=headers, timeout=TIMEOUT_SECONDS) as client:
            return _Api(client, f"{base}/repos/{repository}", bool(token)).requirements(branch)
    except httpx.TimeoutException:
        cause = f"no answer within {TIMEOUT_SECONDS:g} seconds"
    except (httpx.HTTPError, httpx.InvalidURL, _Refusal) as error:
        cause = str(error) or type(error).__name__
    message = f"cannot read the required checks of {repository}: {cause}"
    raise InputError(message.replace(token, "***") if token else message)


class _Refusal(Exception):
    pass


class _Api:
    def __init__(self, client: httpx.Client, url: str, has_token: bool) -> None:
        self._client = client
        self._url = url
        self._has_token = has_token

    def requirements(self, branch: str | None) -> Requirements:
        branch = branch or self._json(self._get(self._url), dict).get("default_branch")
        if not isinstance(branch, str):
            raise _Refusal("the answer names no default branch")
        name = quote(branch, safe="")
        details = self._json(self._get(f"{self._url}/branches/{name}"), dict)
        protection = details.get("protection")
        enforced = setting_at(protection, "required_status_checks.enforcement_level") != "off"
        sources = dict.fromkeys(classic_checks(protection) if enforced else (), f"the protection of `{branch}`")
        sources |= dict.fromkeys(rule_checks(self._rules(name)), f"a ruleset on `{branch}`")
        if "protected" not in details or (details["protected"] and protection is None):
            raise _Refusal(f"the protection of `{branch}` is hidden from this token")
        return Requirements(sources, complete=True)

    def _rules(self, branch: str) -> list[Any]:
        rules: list[Any] = []
        url = f"{self._url}/rules/branches/{branch}?per_page=100"
        for _ in range(_MAX_PAGES):
            response = self._get(url)
            if response.status_code == httpx.codes.FORBIDDEN and "Upgrade to GitHub" in response.text:
                return []  # a free private repository cannot have rulesets
            rules += self._json(response, list)
            if "next" not in response.links:
                return rules
            url = str(response.url.join(response.links["next"]["url"]))
        raise _Refusal(f"the rules run to more than {_MAX_PAGES} pages")

    def _get(self, url: str) -> httpx.Response:
        """Follows the redirect of a renamed repository, but takes the token to no other host."""
        home = httpx.URL(self._url)
        for _ in range(5):
            target = httpx.URL(url)
            if (target.scheme, target.host, target.port) != (home.scheme, home.host, home.port):
                raise _Refusal(f"the answer points to another host, {target.host}")
            response = self._client.get(target)
            if not response.has_redirect_location:
                return response
            url = str(target.join(response.headers["location"]))
        raise _Refusal("too many redirects")

    def _json(self, response: httpx.Response, kind: type) -> Any:
        try:
            body = response.json()
        except ValueError:
            body = None
        if not response.is_success:
            raise _Refusal(self._cause(response, str(setting_at(body, "message") or "")[:200]))
        if not isinstance(body, kind):
            raise _Refusal("the answer is not the JSON that GitHub's API gives")
        return body

    def _cause(self, response: httpx.Response, message: str) -> str:
        status, headers = response.status_code, response.headers
        advice = "" if self._has_token else "; set GH_TOKEN"
        if status in (403, 429) and headers.get("x-ratelimit-remaining") == "0":
            reset = headers.get("x-ratelimit-reset", "")
            until = (
                f" until {datetime.fromtimestamp(int(reset), UTC):%H:%M} UTC"
                if re.fullmatch(r"\d{1,10}", reset)
                else ""
            )
            return f"the rate limit is used up{until}{advice}"
        if status == 429 or (status == 403 and ("retry-after" in headers or "rate limit" in message.lower())):
            return f"a secondary rate limit was hit; try again in {headers.get('retry-after', '60')} seconds"
        if status == 401:
            return "the token was refused"
        if status == 403:
            return f"permission is missing: the token needs read access to contents and metadata ({message})"
        if status == 404:
            return f"the repository or branch does not exist, or is hidden from this token{advice}"
        return f"HTTP {status} {message}".strip()
