"""`--repo`, against a server on loopback that answers as GitHub does."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import CI, job, run, workflow, write

TOKEN = "not-a-real-token"
RULES = "/repos/o/r/rules/branches/main?per_page=100"
BRANCH = "/repos/o/r/branches/main"


def rule(name):
    return {"type": "required_status_checks", "parameters": {"required_status_checks": [{"context": name}]}}


def protected(*names, level="everyone"):
    return {
        "protected": True,
        "protection": {"required_status_checks": {"enforcement_level": level, "contexts": names}},
    }


class GitHub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.path, self.headers["Authorization"]))
        answer = self.server.answers.get(self.path, (404, {"message": "Not Found"}))
        if answer == "hang":
            self.server.finished.wait(5)
            return
        status, body, *headers = answer
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def github(repo, monkeypatch):
    write(repo, {CI: workflow(lint=job("make lint"), test=job("make test", needs="lint"))})
    server = ThreadingHTTPServer(("127.0.0.1", 0), GitHub)
    server.seen, server.finished = [], threading.Event()
    server.answers = {
        "/repos/o/r": (200, {"default_branch": "main"}),
        BRANCH: (200, {"protected": False}),
        RULES: (200, []),
    }
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("GITHUB_API_URL", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setenv("GH_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "*")
    yield server
    server.finished.set()
    server.shutdown()
    server.server_close()


def test_classic_protection_and_paged_rulesets_are_joined(github):
    github.answers[BRANCH] = (200, protected("test"))
    done = run("--repo", "o/r")
    assert (done.exit_code, "`test` is required by the protection of `main`" in done.stdout) == (1, True)
    github.answers[RULES] = (200, [{"type": "deletion"}], ("Link", '</page2>; rel="next"'))
    github.answers["/page2"] = (200, [rule("lint")])
    assert run("--repo", "o/r").exit_code == 0
    assert {token for _, token in github.seen} == {f"Bearer {TOKEN}"}


def test_a_branch_a_renamed_repository_and_the_other_token(github, monkeypatch):
    monkeypatch.delenv("GH_TOKEN")
    monkeypatch.setenv("GITHUB_TOKEN", "other")
    github.answers["/repos/o/r/branches/a%2Fb"] = (301, {}, ("Location", "/moved"))
    github.answers["/moved"] = (200, protected("lint", level="off"))
    github.answers["/repos/o/r/rules/branches/a%2Fb?per_page=100"] = (200, [rule("test")])
    assert "required by a ruleset on `a/b`" in run("--repo", "o/r", "--branch", "a/b").stdout
    assert github.seen[0][1] == "Bearer other"


@pytest.mark.parametrize(
    "rules", [(200, []), (403, {"message": "Upgrade to GitHub Pro or make this repository public"})]
)
def test_not_protected_is_an_answer(github, rules):
    github.answers[RULES] = rules
    done = run("--repo", "o/r")
    assert (done.exit_code, "o/r is not protected" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("path", "answer", "cause"),
    [
        (
            RULES,
            (403, {}, ("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "3600")),
            "rate limit is used up until 01:00 UTC",
        ),
        (RULES, (429, {}, ("retry-after", "7")), "try again in 7 seconds"),
        (RULES, (403, {"message": "You have exceeded a secondary rate limit"}), "try again in 60 seconds"),
        (BRANCH, (403, {"message": f"Resource not accessible by {TOKEN}"}), "permission is missing"),
        (BRANCH, (401, {}), "the token was refused"),
        (BRANCH, (404, {}), "does not exist, or is hidden"),
        (BRANCH, (200, {"protected": True}), "hidden from this token"),
        (RULES, (500, {}), "HTTP 500"),
        (RULES, (200, {}), "not the JSON"),
        (RULES, (200, [], ("Link", f'<{RULES}>; rel="next"')), "more than 50 pages"),
        (RULES, "hang", "no answer within"),
    ],
)
def test_a_failed_look_up_is_exit_2_with_its_cause(github, monkeypatch, path, answer, cause):
    monkeypatch.setattr("deadgate.settings.github_api.TIMEOUT_SECONDS", 0.2 if answer == "hang" else 15)
    github.answers[path] = answer
    done = run("--repo", "o/r")
    assert (done.exit_code, cause in done.stderr, TOKEN in done.output) == (2, True, False)


def test_the_token_goes_to_no_other_host(github):
    github.answers[RULES] = (302, {}, ("Location", f"http://localhost:{github.server_port}/elsewhere"))
    assert "another host" in run("--repo", "o/r").stderr
    assert "/elsewhere" not in dict(github.seen)


def test_a_bad_name_makes_no_request(github):
    assert ("OWNER/NAME" in run("--repo", "o/..").stderr, github.seen) == (True, [])
