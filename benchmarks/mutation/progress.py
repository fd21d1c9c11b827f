"""What is known of each mutant so far. It is kept in a folder, so a run can be taken up again."""

import hashlib
import json
import pickle
from collections import defaultdict

from .population import population, sources


class Progress:
    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self._journal = folder / "journal.jsonl"
        self._journal.touch()
        self.changes = {it.key: it for it in _population(folder)}
        self.passed = defaultdict(set)
        # The scenario that failed, or "start".
        self.catchers = {}
        for line in self._journal.read_text().splitlines():
            self._take_in(**json.loads(line))

    def record(self, keys, results):
        """A failure of several mutants together, or of none, is a catch of nobody."""
        if isinstance(results, str):
            unstarted = "exited with" in results or "was not ready" in results
            passed, misses = [], [["start", "fail" if unstarted else "inconclusive", results]]
        else:
            passed = [it["id"] for it in results if it["verdict"] == "pass"]
            missed = [it for it in results if it["verdict"] != "pass"]
            misses = [[it["id"], it["verdict"], it["diagnosis"]["message"]] for it in missed]
        with self._journal.open("a") as journal:
            journal.write(json.dumps({"keys": keys, "passed": passed, "misses": misses}) + "\n")
        self._take_in(keys, passed, misses)
        return misses

    def _take_in(self, keys, passed, misses):
        for key in keys:
            self.passed[key].update(passed)
            if self.catchers.get(key) in passed:
                del self.catchers[key]
        for scenario, verdict, _ in misses:
            if verdict == "fail" and len(keys) == 1:
                self.catchers[keys[0]] = scenario


def _population(folder):
    """Making it takes a quarter of a minute."""
    cache = folder / f"{hashlib.sha256(repr(sources()).encode()).hexdigest()[:12]}.pickle"
    if not cache.exists():
        cache.write_bytes(pickle.dumps(population()))
    return pickle.loads(cache.read_bytes())
