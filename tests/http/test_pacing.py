import threading
import time

import pytest


@pytest.mark.parametrize("status", [429, 503])
def test_an_overloaded_host_slows_the_crawl_until_it_recovers(serve, crawl, status):
    lock, running, answers = threading.Lock(), [0], []

    def page(asked):
        with lock:
            running[0] += 1
            at_once = running[0]
            is_refused = len(answers) < 60 and at_once > 2
            answers.append((at_once, is_refused))
        time.sleep(0.01)
        with lock:
            running[0] -= 1
        return (status, "") if is_refused else "<li>ok"

    site = serve({"/": page})
    outcome = crawl([f"{site.url}/?{n}" for n in range(160)], http={"concurrency": 8, "retries": 8})
    assert outcome.names == ["ok"] * 160
    assert sum(is_refused for _, is_refused in answers) < 30
    assert max(at_once for at_once, _ in answers[100:]) > 4
