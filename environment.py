from ledgerline_support.judging.hooks import *  # noqa: F403
