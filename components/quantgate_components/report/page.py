"""Write a report as JSON, and as one page that needs no other file."""

from pathlib import Path

import jinja2

from quantgate_components import files
from quantgate_components.deploy.resources import short_service, to_yaml
from quantgate_components.deploy.settings import DeploySettings
from quantgate_components.deploy.workload import Workload
from quantgate_components.quantize.recipes import recipe_named
from quantgate_components.report import plot
from quantgate_components.report.report import REPORT_HTML, REPORT_JSON, Report, figure
from quantgate_components.store.location import Location
from quantgate_components.tasks.detect import TASKS


def write_report(report: Report, out: Path) -> None:
    files.save(report, out, REPORT_JSON)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["figure"] = figure
    page = environment.get_template("report.html.jinja").render(
        report=report,
        plan=report.plan,
        plot=plot.lay_out(report),
        frame=plot,
        recipe_named=recipe_named,
        workload=(workload := _workload(report)),
        service=workload and to_yaml([short_service(workload)]),
        unit=TASKS[report.plan.task].unit,
    )
    (out / REPORT_HTML).write_text(page, encoding="utf-8")


def _workload(report: Report) -> Workload | None:
    model = report.winner and report.winner.settings
    if not (model and report.digest and report.sizing and report.verdict == "pass"):
        return None
    store = Location.parse(report.plan.request.store)
    return Workload(report.plan.name, store, report.digest, model, report.sizing, DeploySettings())
