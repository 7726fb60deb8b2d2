"""anyio's exceptions."""
# runtimes: ON_CPYTHON


class BrokenResourceError(Exception):
    pass


class BusyResourceError(Exception):
    def __init__(self, action: str) -> None:
        super().__init__(f"Another task is already {action} this resource")


class ClosedResourceError(Exception):
    pass


class EndOfStream(Exception):
    pass


class WouldBlock(Exception):
    pass


class TaskFailed(Exception):
    pass


class TaskCancelled(TaskFailed):
    pass


class TaskNotFinished(Exception):
    pass
