"""Write a report as JSON, and as one page that needs no other file."""

from pathlib import Path

import jinja2

from quantgate_components import files
from quantgate_components.quantize.recipes import recipe_named
from quantgate_components.report import plot
from quantgate_components.report.report import REPORT_HTML, REPORT_JSON, Report, figure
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
        unit=TASKS[report.plan.task].unit,
    )
    (out / REPORT_HTML).write_text(page, encoding="utf-8")
