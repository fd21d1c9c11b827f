"""Ctrl-C, SIGTERM and a closed terminal all end a command in the same orderly way."""

import signal

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Interrupts:
    """The first signal raises KeyboardInterrupt. Later ones cannot break into the clean-up."""

    def __init__(self) -> None:
        self.exit_code = 0
        self._held = False
        for number in _SIGNALS:
            # Under nohup, a hang-up is meant to be ignored.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._interrupt)

    def hold(self) -> None:
        self._held = True

    def _interrupt(self, number: int, _: object) -> None:
        if not self._held:
            self._held, self.exit_code = True, 128 + number
            raise KeyboardInterrupt
