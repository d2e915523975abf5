from pathlib import Path

from django.urls import reverse

from annotations.datasets.actions import submit_snapshot
from annotations.datasets.history_import import HistoryImporter
from annotations.datasets.importing import Importer, Request
from annotations.datasets.models import Dataset
from annotations.datasets.report import ImportReport
from annotations.datasets.tasks import ImportFiles
from annotations.jobs import uploads
from annotations.jobs.leases import Lease
from annotations.trends.actions import submit_scoring
from annotations.workbench.actions.projects import follow_new_versions
from summarizers.corpora.corpus import Corpus
from summarizers.corpora.hints import NeedsHint
from summarizers.corpora.histories.opening import is_history, open_history
from summarizers.corpora.layouts import read_corpus
from summarizers.errors import BadInput
from summarizers.io import git
from summarizers.io.sources import open_source, single_file
from summarizers.labels.companions import MANIFEST
from workers.sandbox import sandbox


def handle(lease: Lease, task: ImportFiles) -> None:
    source = task.source
    stated = {name: getattr(task, name) for name in ("name", "aligner", "credit", "licence", "dry_run", "reviewed")}
    request = Request(file=source["name"], source=task.same_as, **stated)
    lease.progress(0, "Reading the tables")
    with uploads.on_disk(source) as path:
        try:
            is_done = (_import_history if _is_history(path, task) else _import_files)(lease, path, task, request)
        except NeedsHint as problem:
            raise BadInput(f"{problem} Use {problem.options}." if lease.job.inline else str(problem)) from None
    if is_done:
        uploads.discard(source)


def _is_history(path: Path, task: ImportFiles) -> bool:
    """Files or rows that could be read either way are read as the dataset's earlier ones were."""
    dataset = Dataset.objects.filter(collection__name=task.name).first()
    if dataset and not (task.layout or git.is_bundle(path) or git.git_folder(path) == path):
        return dataset.is_history
    return is_history(path, task.source["name"], task.layout, task.hints)


def _import_history(lease: Lease, path: Path, task: ImportFiles, request: Request) -> bool:
    with open_history(path, request.file, task.hints, lease.progress) as listing:
        importer = HistoryImporter(listing, request, lease, sandbox.read_version, keep_all=task.keep_all)
        return _run(lease, importer, request)


def _import_files(lease: Lease, path: Path, task: ImportFiles, request: Request) -> bool:
    source = task.source
    with open_source(path, "" if path.is_dir() else source["name"]) as files:
        if "path" in source and (manifest := Path(f"{path}.{MANIFEST}")).is_file():
            files = [*files, single_file(manifest)]
        corpus = read_corpus(files, task.layout, task.hints)
        has_texts = corpus.references or any(
            service.documents or service.marked for service in corpus.services.values()
        )
        if len(files) == 1 and not has_texts and not Dataset.objects.filter(collection__name=request.name).exists():
            raise BadInput(f"{source['name']} came without its documents. Import the folder that holds both.")
        return import_corpus(lease, corpus, request)


def import_corpus(lease: Lease, corpus: Corpus, request: Request) -> bool:
    return _run(lease, Importer(corpus, request, lease, corpus.read or sandbox.read_file), request)


def _run(lease: Lease, importer: Importer | HistoryImporter, request: Request) -> bool:
    """Store what is imported, and end the job with the report. Return False if it ends with a preview instead."""
    job = lease.job

    def finish(dataset: Dataset | None, report: ImportReport) -> None:
        if importer.awaits_review:
            about = {"dataset": importer.name, "state": importer.state, "file": request.file}
            preview = report.to_json() | about | {"source": request.source or request.file}
            lease.succeed(url=reverse("datasets:preview", args=[job.pk]), preview=preview)
            return
        stored = dataset if report.changed and not request.dry_run else None
        if stored:
            follow_new_versions(job.created_by)
        if stored and stored.is_history and not job.inline:  # A command scores it after the snapshot.
            submit_scoring(stored, user=job.created_by, again=True)
        lease.succeed(
            url=stored.get_absolute_url() if stored else "",
            notes=[
                f"Dataset: {importer.name}",
                *report.lines(),
                *report.notes,
                *[*report.example_lines(), "This was a dry run: nothing was stored."] * request.dry_run,
            ],
            problems=report.problems,
            changes=report.table(),
            links=[{"text": f"Open {dataset}", "url": dataset.get_absolute_url()}] if dataset else [],
            snapshot_job=submit_snapshot(stored, user=job.created_by, inline=job.inline).pk if stored else None,
        )

    importer.run(finish)
    return not importer.awaits_review
