"""Reports that wait in the workspace while the bot is stopped."""

from pydantic import TypeAdapter

from gatebot.core.packet import Report
from gatebot.folder import Folder
from gatebot.workspace.layout import REQUESTS
from gatebot.workspace.requests import MAX_REQUEST_BYTES, REPORT, new_name, parse_name, request_path

_REPORT = TypeAdapter(Report)


def leave_report(folder: Folder, report: Report) -> None:
    folder.write(request_path(new_name(), REPORT), _REPORT.dump_json(report))


def read_report(folder: Folder, name: str) -> Report | None:
    try:
        return _REPORT.validate_json(folder.read(request_path(name, REPORT), MAX_REQUEST_BYTES))
    except (OSError, ValueError):
        return None


def waiting_reports(folder: Folder) -> list[Report]:
    """Oldest first."""
    files = filter(None, map(parse_name, sorted(folder.names(REQUESTS))))
    reports = (read_report(folder, name) for name, ending in files if ending == REPORT)
    return [report for report in reports if report]
