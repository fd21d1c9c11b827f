"""Writes features/seconds.json, by which lanes start the longest scenarios first."""

import json

from ledgerline_support.run.plan import SECONDS_FILE

from .stability import report_of

WORTH_NOTING = 0.2

reports = [report_of("--full"), report_of("--signals=all", "--tags=@G12")]
seconds = {it["id"]: round(it["seconds"], 1) for report in reports for it in report["scenarios"]}
noted = {name: took for name, took in seconds.items() if took >= WORTH_NOTING}
SECONDS_FILE.write_text(json.dumps(noted, indent=1) + "\n")
print(f"Wrote {len(noted)} times to {SECONDS_FILE}.")
