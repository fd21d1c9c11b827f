"""Services with further processes, none of which serves."""

from tests.mutants.catalogue.workers import LISTEN, ONE_PROCESS, forking
from tests.mutants.mutant import Variation

SUPERVISED = f"""{LISTEN}\
if os.fork(): os.wait(); os._exit(0)
for _ in range(2):
    if not os.fork(): time.sleep(3600)"""

VARIATIONS = [Variation("a-supervisor-one-worker-and-helpers", ONE_PROCESS, *forking(SUPERVISED))]
