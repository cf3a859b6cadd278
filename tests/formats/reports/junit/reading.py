from io import BytesIO

from closeout.core.model.reports import Report
from closeout.core.model.values import digest
from closeout.formats.reports import summary as reports


def summary(data, **run):
    report = Report(path="junit.xml", format="junit", digest=digest(data))
    return reports.summarise(report, BytesIO(data), **run)


def results(data, format="junit"):
    """By the last part of their names."""
    found = reports.test_results(format, BytesIO(data), "report")
    return {result.name.split(" > ")[-1]: result for result in found}


def states(data, format="junit"):
    return {name: result.state for name, result in results(data, format).items()}
