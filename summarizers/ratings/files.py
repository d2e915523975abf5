"""The files of a report, which a study offers for download and `privsum ratings --out` writes."""

import base64
import json

from summarizers.ratings.codebook import write_codebook
from summarizers.ratings.figures import draw
from summarizers.ratings.rendering import to_latex, to_page
from summarizers.ratings.report import Report
from summarizers.ratings.results import Results
from summarizers.ratings.sheet import Sheet, write_sheet


def report_files(sheet: Sheet, results: Results, report: Report, methods: str, stylesheet: str) -> dict[str, bytes]:
    plots = draw(results, report.mark)
    embedded = {
        name: f"data:image/svg+xml;base64,{base64.b64encode(data).decode()}"
        for name, data in plots.items()
        if name.endswith(".svg")
    }
    return {
        "report.html": to_page(report, embedded, stylesheet).encode(),
        "results.json": json.dumps(results.to_json(), indent=1, ensure_ascii=False, allow_nan=False).encode(),
        "ratings.csv": write_sheet(sheet),
        "codebook.csv": write_codebook(sheet.scales.items()),
        "tables.tex": to_latex(report).encode(),
        "methods.txt": f"{methods}\n".encode(),
        **plots,
    }
