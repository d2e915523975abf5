from django.http import HttpResponseBase, StreamingHttpResponse

from annotations.experiments.models import ReportFile
from annotations.rest.resources import attachment


def download(file: ReportFile) -> HttpResponseBase:
    response = attachment(f"experiment-{file.experiment_id}-{file.name}", bytes(file.content))
    return StreamingHttpResponse(file.chunks(), headers=dict(response.headers)) if file.further.exists() else response
