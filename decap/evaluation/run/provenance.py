"""A run's empty record, which says what made it: the code, the models, the wording, and a command that runs it."""

import hashlib
import re
import shlex
from datetime import date
from functools import cache
from importlib import metadata
from itertools import chain
from pathlib import Path

import decap
from decap.core.settings import PUBLISHED
from decap.core.steps import Reading, Scale, Trace
from decap.evaluation.record import sealing
from decap.evaluation.record.schema import Record
from decap.evaluation.run import wording
from decap.evaluation.run.planning import Job
from decap.methods.table import needs
from decap.models import own
from decap.models.profiles import PROFILES, ROLES
from decap.pipeline.models import Models

UNFITTED = "none fitted"


def new_record(job: Job, models: Models, out: str = "run.json", sealed: bool = False) -> Record:
    plan = job.plan.model_copy(update={"settings": models.resolve(job.plan.settings)})
    roles, forms = _roles(job), {bool(task.question.options) for task in job.tasks}
    fitted = (models.judge.fitted or UNFITTED) if "judge" in roles else ""
    is_pinned = all(map(models.is_local, (models.profile.answerer, models.profile.writer, models.profile.drafter)))
    record = Record(
        plan=plan,
        command=_command(job, models, out, sealed),
        code=code_version(),
        profile=models.profile.name,
        device=models.device.partition(":")[0],
        models={role: _without_folder(models.fingerprint(role)) for role in roles},
        calibration=fitted,
        wording=wording.digest(plan, True in forms, False in forms, fitted.startswith("heads")),
        data=job.data,
        date="" if is_pinned and not job.tasks[0].scale else date.today().isoformat(),
        sealed=False,
    )
    return sealing.sealed(record) if sealed else record


def with_refused_parameters(record: Record, models: Models) -> Record:
    refused = sorted({*record.refused_parameters, *models.refused_parameters})
    return record.model_copy(update={"refused_parameters": tuple(refused)})


def server_of(record: Record) -> str:
    """The address that the record's command gives, if its model was served."""
    found = re.search(r" --base-url '?([^\s']+)", record.command)
    return found[1].rstrip("/") if found else ""


def asks_causes(record: Record) -> bool:
    return " --causes " in record.command


def is_stale(record: Record) -> bool:
    """Whether today's prompts are worded otherwise than those that made a finished record."""
    forms = {bool(row.trace.question.options) for row in record.results}
    today = wording.digest(record.plan, True in forms, False in forms, record.calibration.startswith("heads"))
    return record.wording != today


@cache
def code_version() -> str:
    """The release, and a digest of the source, which tells two checkouts of one release apart."""
    source = hashlib.sha256()
    for path in sorted(Path(decap.__file__).parent.rglob("*.py")):
        source.update(path.read_bytes())
    try:
        release = metadata.version("decap")
    except metadata.PackageNotFoundError:  # A Space runs a copy that was never installed.
        release = "0"
    return f"{release}+{source.hexdigest()[:12]}"


def _roles(job: Job) -> list[str]:
    """The models that the run uses. Asking for another's revision would load it for nothing."""
    settings, used = job.plan.settings, set()
    for question in {(bool(t.question.options), bool(t.question.context)): t.question for t in job.tasks}.values():
        told = Reading(read_as="choice" if question.options else "story")  # These need the most.
        steps = needs(Trace(question=question, settings=settings, reading=told), job.plan.methods)
        guided = "guidance" in steps
        wanted = {
            "answerer": bool(question.options) or "evidence" in steps,
            "writer": not question.options,
            "drafter": guided or "ambiguity" in steps,
            "judge": "evidence" in steps or not question.options or ("reading" in steps and not question.context),
            "embedder": guided,
            "detector": "flag" in steps or (guided and settings.check_guidance),
        }
        if job.tasks[0].scale:  # Replies that are read for an outcome are not checked.
            reads = "reading" in needs(Trace(question=question, scale=Scale(kind="text")), job.plan.methods)
            wanted = {"writer": True, "judge": reads, "detector": reads, "tagger": True}
        used |= {role for role in wanted if wanted[role]}
    return [role for role in (*ROLES, "detector", "tagger") if role in used]


def _command(job: Job, models: Models, out: str, sealed: bool) -> str:
    profile, plan, words = models.profile, job.plan, ["decap", *job.arguments()]
    words += plan.layout.options()
    for option, values in (("method", plan.methods), ("category", plan.categories), ("stress", plan.stress)):
        words += chain.from_iterable((f"--{option}", value) for value in values)
    words += ["--seed", str(plan.seed), "--split", plan.split, "--profile", profile.name]
    usual = vars(PROFILES.get(profile.name, profile))
    if profile.writer != usual["writer"]:  # --writer sets the drafter too.
        usual = usual | {"drafter": profile.writer}
    for option in (*ROLES, "precision"):
        if (value := getattr(profile, option)) != usual[option]:
            words += [f"--{option}", _without_folder(value)]
    words += ["--base-url", models.server.address] if models.server else []
    if plan.batch != usual["batch"] or models.server:
        words += ["--batch", str(plan.batch)]
    changed = plan.settings.model_dump(exclude_defaults=True, exclude={"seed", "on_flag"})
    if (published := PUBLISHED.model_dump(exclude_defaults=True)).items() <= changed.items():
        words += ["--preset", "published"]
        changed = {name: value for name, value in changed.items() if name not in published}
    for name, value in changed.items():
        option = name.replace("_", "-")
        words += [f"--{'' if value else 'no-'}{option}"] if isinstance(value, bool) else [f"--{option}", str(value)]
    command = shlex.join([*words, *(["--seal"] if sealed else []), "--out", out])
    if profile.answerer.startswith(own.PREFIX):
        return f"# In Python, with a model of the user's own: {command}"
    return command


def _without_folder(name: str) -> str:
    """A record is made to be passed on, so a local model appears under its folder's own name."""
    return re.sub(r"^(?:[/~.]|[A-Za-z]:\\)[^@]*[/\\](?=[^@/\\])", "", name)
