"""The kinds of job that belong to the studies app, and the handler of each."""

HANDLERS = {
    "study-stimuli": "workers.handlers.studies.stimuli:handle",
    "study-report": "workers.handlers.studies.report:handle",
    "demo-studies": "workers.handlers.studies.demo:handle",
}
