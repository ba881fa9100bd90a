"""The run record: plain, versioned data that every output is made from.

Money is in USD and time in seconds. Unknown is None. A cost is the sum of the priced calls: 0.0
with no calls, None when no call had a price, and partial when `unpriced_calls` is above 0.
"""

from __future__ import annotations

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict  # pydantic cannot validate typing's own before 3.12

from .changes import Changes
from .traffic import Shared, Traffic

FORMAT = 2
OTHER_LABEL = "(other)"  # an answer that is no label, such as free text

Mode = Literal["replay", "record", "rerecord", "live"]
Outcome = Literal["pass", "miss", "error", "skipped"]
Role = Literal["application", "judge", "customer"]  # whose model call it is
CostSource = Literal["provider", "assumed", "table"]  # assumed: the user's eval_prices
MetricSummary = Literal["mean", "sum", "p90"]
StepStatus = Literal["match", "equivalent", "missing", "extra", "ignored", "wrong", "forbidden"]
Interval = list[float]
Evidence = dict[str, Any]  # what a scorer leaves for its panel and its summary


class Span(TypedDict):
    """Tokens and cost include the span's children."""

    name: str
    kind: Literal["model", "judge", "customer", "http", "function", "app"]
    parent: int | None  # an index into the row's spans, always an earlier one
    start: float
    seconds: float
    input_tokens: int | None
    output_tokens: int | None
    cost: float | None
    unpriced_calls: NotRequired[int]  # so that `cost` is partial
    error: NotRequired[str]
    retries: NotRequired[list[str]]  # the failed tries of our own client, in a live call
    traffic: NotRequired[Traffic]
    attributes: NotRequired[dict[str, Any]]


class Vote(TypedDict):
    model: str
    verdict: Literal["pass", "fail"] | None  # None: the juror abstained, and `reason` says why
    reason: str
    cost: float | None


class Judgement(TypedDict):
    """What `judge` saw and said."""

    jury: list[str]  # everyone seated; `votes` stops early unless the row calibrates
    rubric: str
    prompt_digest: str  # of the rubric, examples and prompt wording
    output: Any
    input: Any
    context: Any
    verdict: Literal["pass", "fail"]
    votes: list[Vote]


class Agreement(TypedDict):
    """What `agrees` compared. True is pass."""

    label: bool
    verdict: bool
    judgement: NotRequired[Judgement]  # absent when the verdict was a bare bool


class AlignedStep(TypedDict):
    """One line of two aligned tool-call sequences. A call is {"name", "arguments"?}."""

    expected: dict[str, Any] | None
    actual: dict[str, Any] | None
    status: StepStatus


class Forecast(TypedDict):
    """Probabilities against the truth. A yes-or-no one has the single key "true"."""

    name: str
    probabilities: dict[str, float]  # empty: not answered
    truth: str  # an option, or "true" or "false"


class KnownEvidence(TypedDict, total=False):
    """What is checked when a record is loaded. A scorer's module describes any other key."""

    labels: dict[str, list[str]]  # field ("" for a bare value) -> [expected, actual]
    alignment: list[AlignedStep]
    judgement: Judgement
    agreement: Agreement
    forecast: Forecast


class ScoreRecord(KnownEvidence):
    passed: bool
    reason: NotRequired[str]
    detail: NotRequired[str]
    turn: NotRequired[int]  # from 1
    site: NotRequired[str]  # where it was made, as FILE:LINE
    check: NotRequired[str]  # the name that it was checked under
    vacuous: NotRequired[str]  # why it could not have failed; "" if that cannot be told


class Metric(TypedDict):
    value: float
    summary: MetricSummary


class Usage(TypedDict):
    calls: int  # the application's model calls
    cost: float | None
    unpriced_calls: int
    judge_calls: int
    judge_cost: float | None
    unpriced_judge_calls: int
    customer_calls: int
    customer_cost: float | None
    unpriced_customer_calls: int
    cost_sources: list[CostSource]
    input_tokens: int | None
    output_tokens: int | None


class CaseResult(Usage):
    suite: str
    test: str  # the test function's node id, which tells suites of one name apart
    id: str
    model: str | None
    variant: str | None
    repeat: int
    nodeid: str
    line: int | None  # in the suite's dataset
    digest: str  # of the row's content, so that edits show
    tags: list[str]
    outcome: Outcome
    reason: str | None  # the first one: what the row is grouped by
    reasons: list[str]  # every miss of the row, each with its turn if it has one
    detail: str | None
    tolerated: bool  # a miss, or an outage under max_error_rate, that did not fail its item
    baseline: Literal["pass", "miss"] | None  # None: no baseline, or the row is not in it
    input: Any
    expected: Any
    output: Any
    latency: float | None  # the application's calls as recorded, the judge's left out
    recorded_on: str | None  # the date of its oldest replayed call
    scores: list[ScoreRecord]
    spans: list[Span]
    metrics: NotRequired[dict[str, Metric]]
    conversation: NotRequired[list[dict[str, Any]]]  # {"role", "content"}
    outputs: NotRequired[list[Any]]  # what the scorers were given, if not all the same thing
    turn: NotRequired[int]  # of the first miss
    checks: NotRequired[dict[str, bool]]  # by name
    fixed: NotRequired[list[str]]  # reasons that the baseline accepts, and that no longer occur
    traceback: NotRequired[str]  # of an error in the user's code
    live_calls: NotRequired[int]  # of any kind
    services: NotRequired[list[str]]  # recorded and not frozen, in a row that called no model
    shared: NotRequired[Shared]  # only on its way to the run's `shared`
    called_models: NotRequired[list[str]]  # seen in its traffic, where they differ from `model`


class SuiteSpec(TypedDict):
    """A suite as declared, and what collection found."""

    name: str
    test: str
    dataset: str | None  # relative to the root dir
    min_pass_rate: float | None
    floors: dict[str, float]  # of named checks
    max_error_rate: float | None
    baseline: bool
    unselected_rows: int  # of the dataset, before any split into shards
    picked: bool  # a few rows were named one by one, so they are no sample of the suite


class Counts(TypedDict):
    cases: int  # passed + missed + errors: the denominator, so skipped ones are outside it
    passed: int
    missed: int
    errors: int
    skipped: int


class Totals(Counts, Usage):
    pass


class Rate(TypedDict):
    """`passed` of `cases`, with a 95% Wilson interval that counts rows and not repeats."""

    passed: int
    cases: int
    pass_rate: float | None
    interval: Interval | None


class CheckResult(Rate):
    """A row with an error counts as not passed, unless it had passed the check before."""

    floor: float | None


class MetricResult(TypedDict):
    value: float  # the rows' values, added up as `summary` says
    summary: MetricSummary
    mean: float
    sum: float
    count: int  # cases that gave a value, which an errored one may not have


class Mistake(TypedDict):
    expected: str
    actual: str
    count: int


class Confusion(TypedDict):
    """Expected against actual labels. A field with many labels has no grid, only `mistakes`."""

    field: str  # "" for a bare value
    cases: int
    correct: int
    classes: int  # distinct expected labels
    labels: list[str]  # of the grid's lines and columns; "(other)" gathers rare stray answers
    counts: list[list[int]]  # [expected][actual]
    mistakes: list[Mistake]  # the most frequent, largest first


class BrierResult(TypedDict):
    """Lower is better: 0 to 1 for yes or no, and 0 to 2 for a choice."""

    kind: Literal["yes_no", "choice"]
    brier: float
    base_rate_brier: float  # of always giving each answer its share of these rows
    count: int  # forecasts made
    unanswered: int  # left out of both figures


class AgreementStats(TypedDict):
    """Verdicts against labels, where positive is pass. With repeats, intervals count rows."""

    cases: int  # with a verdict: tp + fn + fp + tn
    errors: int  # with none, and so in no figure here
    tp: int
    fn: int
    fp: int
    tn: int
    agreement: float | None
    agreement_interval: Interval | None
    tpr: float | None
    tpr_interval: Interval | None
    tnr: float | None
    tnr_interval: Interval | None
    kappa: float | None
    kappa_interval: Interval | None
    cost: float | None  # None if any verdict had no price
    disputed: list[str]  # ids of rows where verdict and label differ


class JuryDifference(TypedDict):
    """The jury's agreement less one juror's, on the rows where both gave a verdict."""

    rows: int
    jury_only: int  # rows that the jury got right more often than the juror
    juror_only: int
    difference: float | None
    interval: Interval | None
    p_value: float  # exact, two-sided


class JurorCalibration(AgreementStats):
    model: str
    jury_difference: JuryDifference | None  # None for a judge who sits alone


class Calibration(AgreementStats):
    """The top-level figures are the jury's, or the only judge's."""

    jury: list[str]  # empty when the verdicts were bare bools
    prompt_digest: str | None  # None as well when the rows used several prompts or juries
    rows_labelled_pass: int  # repeats counted once
    rows_labelled_fail: int
    jurors: list[JurorCalibration]
    notes: list[str]  # sentences to show: jury against jurors, errors, a class with no rows


class JudgedRate(Rate):
    """How often one judge prompt said pass, and that rate corrected for the judge's mistakes."""

    jury: list[str]
    rubric: str
    prompt_digest: str
    unjudged: int  # cases that ended before this judge was asked; errors are in `cases` instead
    calibrated_by: str | None  # the name of the calibration suite
    corrected_rate: float | None
    corrected_interval: Interval | None
    declined: str | None  # why there is no corrected rate, as a phrase


class Summaries(TypedDict):
    """What scorers make of a suite's evidence. A scorer's module describes any other key."""

    confusion: list[Confusion]
    brier: dict[str, BrierResult]  # by forecast name
    calibration: Calibration | None
    judged: list[JudgedRate]  # one for each jury and prompt, most cases first


class SuiteResult(SuiteSpec, Counts, Usage, Summaries):
    """One suite on one model and variant."""

    model: str | None
    variant: str | None
    rows: int  # repeats counted once
    pass_rate: float | None
    interval: Interval | None
    reasons: dict[str, int]  # of misses, largest first; a row counts under each of its reasons
    error_reasons: dict[str, int]
    pass_hat_k: list[float]
    pass_at_k: list[float]
    flaky: list[str]
    broken: list[str]  # row ids, against the baseline
    fixed: list[str]
    latency_p50: float | None
    latency_p90: float | None
    cost_per_correct: float | None  # the application's cost; None with no calls or unpriced ones
    tags: dict[str, Rate]  # most rows first
    checks: dict[str, CheckResult]
    metrics: dict[str, MetricResult]


ProblemKind = Literal[
    "errors",
    "critical",
    "misses",
    "floor",
    "paired",
    "error_rate",
    "skipped",
    "vacuous",
    "fixed",  # the baseline still accepts a miss that no longer occurs
    "gone",  # a suite was not collected
    "tests",  # ordinary ones failed
    "incomplete",
    "stopped",
    "other",
]


class Problem(TypedDict):
    """One reason why the run is red."""

    kind: ProblemKind
    test: str | None
    message: str
    model: NotRequired[str | None]  # with `variant`, where it is about one result of the suite
    variant: NotRequired[str | None]
    check: NotRequired[str]
    nodeids: NotRequired[list[str]]  # of ordinary tests


class Gate(TypedDict):
    kind: Literal["strict", "paired"]
    passed: bool
    problems: list[Problem]


class Shard(TypedDict):
    index: int  # from 1
    count: int
    plan: str  # a digest of all the rows before the split, equal in shards that belong together


class RunInfo(TypedDict):
    """What is known of a run besides its rows."""

    mode: Mode
    started: str  # ISO 8601, UTC
    commit: str | None
    shard: Shard | None
    narrowed: bool  # by -k, -m, a path or the like, so other tests may exist
    folder: str  # where pytest was started, relative to the root dir
    launcher: str  # what starts pytest from that folder, such as ".venv/bin/pytest"
    rerun_options: list[str]  # what `pytest NODEID` needs to run a row in the same way
    spent: float  # by the live calls of this run that had a price
    uncounted: NotRequired[list[str]]  # what may have cost more: other clients, programs
    writes: NotRequired[dict[str, int]]  # sent to other services, by method and address
    notes: list[str]
    demo: bool
    shared: Shared  # the prompts, tools and settings that spans name by key


class RunEstimate(TypedDict):
    """What --eval-dry-run expects of a live mode."""

    rows: int  # that would call out
    calls: int  # to models
    cost: float | None


class RunRecord(RunInfo):
    format: int
    gate: Gate
    totals: Totals
    suites: list[SuiteResult]
    cases: list[CaseResult]
    estimate: NotRequired[RunEstimate]
    changes: NotRequired[Changes]  # if it was compared with an earlier run
