"""The harm that a regression test looks for. Each gives a list, which is empty if there is none."""

import asyncio
import collections
import re
from typing import Any

from running import Delivery, Run, name_of
from stubs import Call

# A fix may well give a thing back by another call than the one that was missed.
CLOSING = r"_*(a?close|abort|disconnect|shutdown|terminate|kill|discard)"
GIVING_BACK = CLOSING + "|_*(a?exit|release)"
OPENING = r"(open|create)(_unix)?_connection$|create_subprocess_"


def normal_run(run: Run) -> Run:
    """The same with no cancel, and with every stub quick."""
    return Run(run.plan, slow_wait=0)


def telling_cancels(run: Run) -> list[Delivery]:
    return [each for each in run.deliveries if run.plan.awaiting in each.words]


def calls_skipped(run: Run, clean_up: str, once_done: str = "") -> list[str]:
    """The clean-up is due after a cancel; if `once_done` is given, only once that has returned."""
    skipped = []
    for cancel in telling_cancels(run):
        takes = [call for call in cancel.done_before if call.name == once_done]
        if once_done and not takes:
            continue
        later = run.calls[run.calls.index(takes[-1]) + 1 if takes else cancel.calls_before :]
        about_it = [call.name for call in later if takes and f"{once_done}()" in call.about]
        if clean_up not in [call.name for call in later]:
            if not any(re.match(GIVING_BACK, name) for name in about_it):
                skipped.append(f"{clean_up}()")
    return skipped


def rounds_skipped(run: Run) -> list[str]:
    """A loop awaits a clean-up for each of several things, and a cancel leaves some out."""
    if not any(each.call.has_raised for each in telling_cancels(run)):
        return []
    counts = [sum(call.is_awaited for call in each.calls) for each in (run, normal_run(run))]
    return [f"{counts[0]} calls in place of {counts[1]}"] if counts[0] < counts[1] else []


def left_open(run: Run) -> list[str]:
    """Connections and child processes."""
    opened = [call for call in run.calls if call.is_done and re.match(OPENING, call.name)]
    ended = [call for call in run.calls if re.match(GIVING_BACK, call.name)]
    ended += [call for call in run.calls if call.is_done and call.name in ("wait", "communicate")]
    left = [call for call in opened if not any(f"{call.name}()" in end.about for end in ended)]
    return [f"{call.name}()" for call in left] if run.reached_by_cancel else []


def clean_ups_cut_short(run: Run) -> list[str]:
    return [f"{each.call.name}()" for each in run.deliveries if each.is_in_clean_up]


def is_setting(call: Call) -> bool:
    takes_level = call.name == "value" or call.name.startswith("duty")
    return bool(call.arguments) if takes_level else call.name in ("on", "off", "high", "low")


def outputs_left_on(run: Run) -> list[str]:
    """Those that were set before the cancel, and then never again or first to the same level."""
    left = []
    for cancel in telling_cancels(run):
        sets = [call for call in cancel.done_before if is_setting(call)]
        if not sets or (last := sets[-1]).task is not cancel.call.task:
            continue
        later = [call for call in run.calls[cancel.calls_before :] if call.owner is last.owner]
        if not later or (later[0].about, later[0].arguments) == (last.about, last.arguments):
            left.append(last.about)
    return left


def values_left_half_done(run: Run) -> list[str]:
    """Those that had changed when the cancel came, and that stayed so."""
    return [
        f"{run.plan.watching} is {value!r}"
        for cancel in telling_cancels(run)
        for holder, value in cancel.values.items()
        if run.first_values.get(holder, ...) != value == run.last_values.get(holder, ...)
    ]


def values_never_reset(run: Run) -> list[str]:
    return [
        f"{run.plan.watching} is {value!r}"
        for cancel in telling_cancels(run)
        for holder, value in cancel.values.items()
        if value and value not in ("0 items", "clear") and value == run.last_values.get(holder)
    ]


def replies_left_unread(run: Run, send: str, read: str) -> list[str]:
    unread = []
    for cancel in telling_cancels(run):
        for call in run.calls[cancel.calls_before :]:
            if call.name == read or re.match(CLOSING, call.name):
                break
            unread += [f"{send}() is called again"] if call.name == send else []
    return unread


def locks_left_held(run: Run) -> list[str]:
    callers = [task for task in run.tasks if task.get_name().endswith("caller")]
    # A call that returns may hand over what it has taken, but one that is cut short cannot.
    is_cut_short = len(callers) == 1 and callers[0].cancelled()
    kept = 0 if is_cut_short else max(sum(normal_run(run).permits.values()), 0)
    excess = sum(run.permits.values()) - kept
    return [f"{excess} more than after a normal run"] if excess > 0 else []


def releases_without_acquire(run: Run) -> list[str]:
    return [
        f"{type(lock).__name__} has {-out} too many" for lock, out in run.permits.items() if out < 0
    ]


def errors_raised(run: Run, error: str) -> list[str]:
    calls = [call for call in run.calls if call.name == run.plan.function and call.has_raised]
    errors = [repr(call.error) for call in calls if type(call.error).__name__ == error]
    return errors or [text for text in run.failed_callbacks if text.startswith(error)]


def comes_of_a_cancel(error: Any) -> bool:
    while error is not None and not isinstance(error, asyncio.CancelledError):
        error = error.__context__
    return error is not None


def cancels_swallowed(run: Run) -> list[str]:
    calls = [each.call for each in telling_cancels(run) if each.was_asked_for]
    ended = [call for call in calls if call.has_raised and comes_of_a_cancel(call.error)]
    return [f"{call.name}() went on" for call in calls if call not in ended]


def cancels_turned_into(run: Run, error: str) -> list[str]:
    went_on = [task for task in run.cancelled if task in run.unfinished or not task.cancelled()]
    return errors_raised(run, error) if went_on else []


def tasks_that_outlived_a_cancel(run: Run) -> list[str]:
    tasks = [task for task in run.cancelled if name_of(task) in run.plan.cancels]
    return [name_of(task) for task in tasks if task in run.unfinished or not task.cancelled()]


def tasks_cancelled_unasked(run: Run) -> list[str]:
    """Those whose call of the function was ended by a cancel that nobody meant for them."""
    calls = [each.call for each in run.deliveries if each.call.has_raised]
    return [name_of(call.task) for call in calls if call.task not in run.reached_by_cancel]


def tasks_killed_by_a_waiter(run: Run, name: str) -> list[str]:
    killed = [name for task in run.cancelled_by_asyncio if name_of(task) == name]
    return killed if telling_cancels(run) or run.plan.slow else []


def results_dropped(run: Run, name: str) -> list[str]:
    """Of tasks that had finished, and whose waiter was cancelled."""
    names = (name, "_wrap_awaitable")  # what asyncio calls a task that it makes of a stub
    tasks = [task for task in run.tasks if name_of(task) in names and task not in run.unfinished]
    tasks = [task for task in tasks if not task.cancelled() and not task.exception()]
    dropped = [name for task in tasks if task not in run.results_taken]
    return dropped if any(each.call.has_raised for each in telling_cancels(run)) else []


def tasks_that_cancelled_themselves(run: Run) -> list[str]:
    return [name_of(task) for task, sender in run.cancelled.items() if sender is task]


def tasks_left_running(run: Run) -> list[str]:
    """Those that nobody cancelled, though an exception came out of the call that made them."""
    makers = [call for call in run.waiting_when_raised if call.has_raised]
    left = [task for call in makers for task in run.waiting_when_raised[call]]
    return [name_of(task) for task in left if task not in run.reached_by_cancel]


def tasks_left_waiting(run: Run) -> list[Any]:
    """Those that a normal run finishes."""
    stuck = collections.Counter(map(name_of, run.unfinished))
    return list(stuck - collections.Counter(map(name_of, normal_run(run).unfinished)))


def complaints_of(run: Run, words: str) -> list[str]:
    """Warnings, errors that nobody retrieved, and the error that ended a script."""
    return [complaint for complaint in run.complaints if words in complaint]
