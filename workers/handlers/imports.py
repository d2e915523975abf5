"""Importing a folder, a zip or a document into a dataset."""

from annotations.datasets.actions import submit_snapshot
from annotations.datasets.importing import Importer, Request
from annotations.datasets.models import Dataset
from annotations.datasets.report import ImportReport
from annotations.jobs import uploads
from annotations.jobs.leases import Lease
from annotations.workbench.actions.projects import follow_new_versions
from summarizers.corpora.layouts import layout_of, read_corpus
from summarizers.errors import BadInput
from summarizers.text.sources import open_source
from workers.sandbox import sandbox


def handle(lease: Lease) -> None:
    job, arguments = lease.job, lease.job.arguments
    source = arguments["source"]
    request = Request(
        arguments["name"], source["name"], arguments["aligner"], arguments["credit"], arguments["dry_run"]
    )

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

    lease.progress(0, "Reading the tables")
    with uploads.on_disk(source) as path, open_source(path, "" if path.is_dir() else source["name"]) as files:
        layout = arguments["layout"] or layout_of(files)
        if layout == "tosdr" and len(files) == 1 and not Dataset.objects.filter(collection__name=request.name).exists():
            raise BadInput(f"{source['name']} came without its documents. Import the folder that holds both.")
        corpus = read_corpus(files, layout)
        Importer(corpus, request, lease, corpus.read or sandbox.read_file).run(finish)
    uploads.discard(source)
