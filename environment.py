from ledgerline_support.run.hooks import *  # noqa: F403
