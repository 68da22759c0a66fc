"""The messages between the grader and a kernel, each sent as one line of JSON.

A StartRequest comes first, then any number of ExecuteRequests. A ForkRequest makes a fork of the
kernel handle the next ExecuteRequest: the replies are FORKED, the ExecuteReply, and RESUMED.
"""

import json
from enum import StrEnum, auto
from typing import IO, Any, Literal, TypedDict

type CellOutput = dict[str, Any]  # in nbformat's schema


class StartRequest(TypedDict):
    home_directory: str
    confined: bool
    user_id: int | None  # A kernel that starts as root switches to this user and group.
    discards_figures: bool  # No figure is drawn.
    timeout_seconds: float
    memory_megabytes: float


class StartReply(TypedDict, total=False):
    pid: int
    confinement_error: str


class ExecuteOptions(TypedDict, total=False):
    is_test: bool
    is_hidden: bool  # The reply has no outputs.
    is_provided: bool  # The instructor wrote the cell.
    detects_mistakes: bool  # Call the predicates of the test's declared mistakes.
    helper_names: list[str]  # the student's names that a test must not overwrite


class ExecuteRequest(ExecuteOptions):
    source: str


class SerializedError(TypedDict):
    """The fields of `error_kinds.CellError`."""

    kind: str
    name: str
    message: str
    undefined_name: str
    in_notebook_code: bool


class SerializedPart(TypedDict):
    """The fields of `partial_credit.Part`."""

    points: float
    claim: str
    fault: str
    hint: str


class Outcome(TypedDict, total=False):
    """The last expression of a test: either `parts`, or a `value` of marks or pass/fail."""

    parts: list[SerializedPart]
    value: float | bool


class ExecuteReply(TypedDict, total=False):
    outputs: list[CellOutput]
    is_truncated: bool
    error_name: str  # of the exception in `outputs`, or empty
    errors: list[SerializedError]  # handled exceptions included
    timed_out: bool
    cpu_seconds: float  # at the timeout
    bound_names: list[str]
    # Tests only:
    outcome: Outcome  # absent unless the test completed
    mistakes: list[str]  # the messages of all declared mistakes, or of those detected if requested
    student_id: str
    replaced_names: list[str]  # provided names that the test uses and the student rebound
    fork_died: bool  # set by the client


class ForkStatus(StrEnum):
    FORKED = auto()
    RESUMED = auto()
    DECLINED = auto()  # The kernel has other threads, or its directory could not be copied.


class ForkRequest(TypedDict):
    fork: Literal[True]


class ForkReply(TypedDict, total=False):
    fork_status: ForkStatus


class KernelReply(StartReply, ExecuteReply, ForkReply):
    """A reply as it is received. Student code can write to the stream, so no key is certain."""


type KernelRequest = StartRequest | ExecuteRequest | ForkRequest


def write_message(
    stream: IO[bytes], message: KernelRequest | StartReply | ExecuteReply | ForkReply
) -> None:
    stream.write(json.dumps(message).encode() + b"\n")
    stream.flush()
