"""Importing a folder, a zip or a file into a dataset."""

from pathlib import Path

from annotations.datasets.actions import submit_snapshot
from annotations.datasets.importing import Importer, Request
from annotations.datasets.models import Dataset
from annotations.datasets.report import ImportReport
from annotations.jobs import uploads
from annotations.jobs.leases import Lease
from annotations.workbench.actions.projects import follow_new_versions
from summarizers.corpora.corpus import Corpus
from summarizers.corpora.hints import Hints
from summarizers.corpora.layouts import read_corpus
from summarizers.errors import BadInput
from summarizers.exports.export import MANIFEST
from summarizers.text.sources import open_source, single_file
from workers.sandbox import sandbox


def handle(lease: Lease) -> None:
    arguments = lease.job.arguments
    source = arguments["source"]
    stated = {name: arguments[name] for name in ("name", "aligner", "credit", "licence", "dry_run")}
    request = Request(source=source["name"], **stated)
    lease.progress(0, "Reading the tables")
    with uploads.on_disk(source) as path, open_source(path, "" if path.is_dir() else source["name"]) as files:
        if "path" in source and (manifest := Path(f"{path}.{MANIFEST}")).is_file():
            files = [*files, single_file(manifest)]
        corpus = read_corpus(files, arguments["layout"], Hints(**arguments["hints"]))
        has_texts = any(service.documents or service.marked for service in corpus.services.values())
        if len(files) == 1 and not has_texts and not Dataset.objects.filter(collection__name=request.name).exists():
            raise BadInput(f"{source['name']} came without its documents. Import the folder that holds both.")
        import_corpus(lease, corpus, request)
    uploads.discard(source)


def import_corpus(lease: Lease, corpus: Corpus, request: Request) -> None:
    """Store it, and end the job with the report."""
    job = lease.job

    def finish(dataset: Dataset | None, report: ImportReport) -> None:
        stored = dataset if report.changed and not request.dry_run else None
        if stored:
            follow_new_versions(job.created_by)
        lease.succeed(
            url=stored.get_absolute_url() if stored else "",
            notes=[
                f"Dataset: {request.name}",
                *report.lines(),
                *report.notes,
                *["This was a dry run: nothing was stored."] * request.dry_run,
            ],
            problems=report.problems,
            links=[{"text": f"Open {dataset}", "url": dataset.get_absolute_url()}] if dataset else [],
            snapshot_job=submit_snapshot(stored, user=job.created_by, inline=job.inline).pk if stored else None,
        )

    Importer(corpus, request, lease, corpus.read or sandbox.read_file).run(finish)
