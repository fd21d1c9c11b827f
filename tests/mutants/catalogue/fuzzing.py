"""G1: faults behind the gateway, which only requests sent straight to a service can show."""

from tests.mutants.mutant import Edit, Mutant, before

FUZZ = "G1/generated-requests-*"
SCORED = "payment = await parsing.body(request, TransactionRequest)"

# fmt: off
MUTANTS = [
    Mutant("risk-takes-a-bad-body-for-harmless", FUZZ,
           Edit("risk.py", SCORED, f"try:\n            {SCORED}\n        except Exception:\n"
                                   "            return Score(score=0, declined=False)"),
           breaks="request.every-service"),
    Mutant("sanctions-refuses-names-beyond-ascii", FUZZ,
           before("sanctions.py", "name = screening_form(asked",
                  "if asked.list_id and not asked.merchant_name.isascii():\n"
                  "    raise ApiError('invalid_request', 'Not a name.')"),
           breaks="request.every-service"),
    Mutant("notifier-trusts-its-id", FUZZ,
           Edit("notifier.py", "parsing.path_id(request)", "__import__('uuid').UUID(request.path_params['id'])"),
           breaks="request.no-500", throws=True),
]
